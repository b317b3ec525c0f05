package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.error.RunFailure;
import java.util.List;
import java.util.Optional;

/** The texts of one program that instances still run, newest first. */
public record ProgramTexts(List<ProgramText> all) {
    public record Callee(ProgramText text, Program.Proc proc) {}

    public ProgramText newest() {
        return all.get(0);
    }

    /** The localities on which a trigger of some text has a key. */
    public List<String> keyedLocalities() {
        return all.stream()
                .flatMap(text -> text.triggerHeads().stream()
                        .filter(head -> ((Op.Await) head.op()).by() != null)
                        .map(head -> text.source(head).name()))
                .distinct()
                .sorted()
                .toList();
    }

    public ProgramText get(String id) {
        for (ProgramText text : all) {
            if (text.id().equals(id)) {
                return text;
            }
        }
        throw new RunFailure("an instance runs a text of the program that this run does not know; start the run again");
    }

    /** The newest {@code proc} of that name and arity. The caller's own text has one. */
    public Callee callee(Op.Call call) {
        for (ProgramText text : all) {
            Optional<Program.Proc> proc =
                    text.proc(call.name(), call.arguments().size());
            if (proc.isPresent()) {
                return new Callee(text, proc.get());
            }
        }
        throw new IllegalStateException("no proc " + call.name());
    }
}
