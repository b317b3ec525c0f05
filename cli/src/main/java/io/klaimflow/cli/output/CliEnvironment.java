package io.klaimflow.cli.output;

import io.klaimflow.runtime.error.Refusal;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;

/** The streams, variables and working folder of the process, which tests replace. Both print streams must write UTF-8. */
public record CliEnvironment(
        InputStream in,
        PrintStream out,
        PrintStream err,
        Map<String, String> env,
        Path cwd,
        boolean outIsTerminal,
        boolean errIsTerminal) {
    public Path path(String name) {
        try {
            return cwd.resolve(name);
        } catch (InvalidPathException e) {
            throw new Refusal("'" + name + "' cannot name a file: " + e.getReason());
        }
    }
}
