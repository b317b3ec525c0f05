package io.klaimflow.cli.options;

import io.klaimflow.api.CompileException;
import io.klaimflow.api.Diagnostic;
import io.klaimflow.api.RefusalException;
import io.klaimflow.api.internal.CompiledProgram;
import io.klaimflow.api.internal.DiskFile;
import io.klaimflow.api.internal.Naming;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.protocol.trace.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The program that a command is about. */
public final class ProgramFile {
    @Parameters(index = "0", paramLabel = "PROGRAM", description = "The program's file.")
    public String file = "";

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The program's name in the store. Default: the file's name without its extension.")
    @Nullable
    String name;

    public String name() {
        String chosen =
                name != null ? name : file.substring(file.lastIndexOf('/') + 1).replaceFirst("(?<=.)\\.[^.]*$", "");
        try {
            return Naming.program(chosen);
        } catch (RefusalException e) {
            throw new Refusal(e.getMessage() + "; give another with --name");
        }
    }

    /** Prints the warnings, or prints the errors and then throws {@link CompileException}. */
    public Program compile(Terminal terminal) {
        DiskFile source = DiskFile.read(terminal.environment().path(file), file);
        try {
            CompiledProgram program = CompiledProgram.compile(name(), source, file);
            report(Message.Level.WARNING, program.warnings(), file, terminal);
            return program.code();
        } catch (CompileException e) {
            report(Message.Level.ERROR, e.errors(), file, terminal);
            throw e;
        }
    }

    static void report(Message.Level level, List<Diagnostic> diagnostics, String file, Terminal terminal) {
        for (Diagnostic diagnostic : diagnostics) {
            terminal.write(new Message(level, diagnostic.render(file).stripTrailing() + "\n"));
        }
    }
}
