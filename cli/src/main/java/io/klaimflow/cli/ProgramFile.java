package io.klaimflow.cli;

import io.klaimflow.lang.Compilation;
import io.klaimflow.lang.Diagnostic;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.Refusal;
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
        if (chosen.isBlank() || !Printable.line(chosen).equals(chosen)) {
            throw new Refusal("a program's name cannot be empty or hold control characters; give another with --name");
        }
        return chosen;
    }

    /** Reports the errors and warnings, and gives the program if there are no errors. */
    Optional<Program> compile(Invocation invocation) {
        String text = TextFiles.read(invocation.path(file), file);
        Compilation compilation = Klaim.compile(text);
        for (Diagnostic diagnostic : compilation.diagnostics()) {
            invocation.terminal().say(diagnostic.render(file, text).stripTrailing() + "\n");
        }
        return Optional.ofNullable(compilation.program());
    }
}
