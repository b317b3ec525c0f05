package io.klaimflow.cli;

import io.klaimflow.api.CompileException;
import io.klaimflow.api.Diagnostic;
import io.klaimflow.api.RefusalException;
import io.klaimflow.api.internal.CompiledProgram;
import io.klaimflow.api.internal.Naming;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.error.Refusal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The program that a command is about. */
final class ProgramFile {
    @Parameters(index = "0", paramLabel = "PROGRAM", description = "The program's file.")
    String file = "";

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The program's name in the store. Default: the file's name without its extension.")
    @Nullable
    String name;

    String name() {
        String chosen =
                name != null ? name : file.substring(file.lastIndexOf('/') + 1).replaceFirst("(?<=.)\\.[^.]*$", "");
        try {
            return Naming.program(chosen);
        } catch (RefusalException e) {
            throw new Refusal(e.getMessage() + "; give another with --name");
        }
    }

    /** Reports the errors and warnings, and gives the program if there are no errors. */
    Optional<CompiledProgram> load(Invocation invocation) {
        String text = TextFiles.read(invocation.path(file), file);
        try {
            CompiledProgram program = CompiledProgram.compile(name(), text);
            report(program.warnings(), invocation);
            return Optional.of(program);
        } catch (CompileException e) {
            report(e.errors(), invocation);
            return Optional.empty();
        }
    }

    /** Like {@link #load}, for commands that work on the code itself. */
    Optional<Program> compile(Invocation invocation) {
        return load(invocation).map(CompiledProgram::code);
    }

    private void report(List<Diagnostic> diagnostics, Invocation invocation) {
        for (Diagnostic diagnostic : diagnostics) {
            invocation.terminal().say(diagnostic.render(file).stripTrailing() + "\n");
        }
    }
}
