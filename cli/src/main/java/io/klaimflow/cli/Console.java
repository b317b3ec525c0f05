package io.klaimflow.cli;

import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;

/** All that a command sees of the process around it. Both print streams must write UTF-8. */
public record Console(
        InputStream in,
        PrintStream out,
        PrintStream err,
        Map<String, String> env,
        Path cwd,
        boolean outIsTerminal,
        boolean errIsTerminal) {}
