package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.RunFailure;
import java.util.List;
import java.util.Optional;

/** The texts of one program that instances still run, newest first. */
public record Texts(List<Text> all) {
    record Callee(Text text, Program.Proc proc) {}

    public Text newest() {
        return all.get(0);
    }

    public Text get(String id) {
        for (Text text : all) {
            if (text.id().equals(id)) {
                return text;
            }
        }
        throw new RunFailure("an instance runs a text of the program that this run does not know; start the run again");
    }

    /** The newest {@code proc} of that name and arity. The caller's own text has one. */
    Callee callee(Op.Call call) {
        for (Text text : all) {
            Optional<Program.Proc> proc =
                    text.proc(call.name(), call.arguments().size());
            if (proc.isPresent()) {
                return new Callee(text, proc.get());
            }
        }
        throw new IllegalStateException("no proc " + call.name());
    }
}
