package io.klaimflow.cli.commands;

import picocli.CommandLine.Option;

/** One command of {@code klaim}. Picocli fills in the annotated fields before it runs. */
abstract class Subcommand {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    enum LogFormat {
        TEXT,
        JSON
    }

    @Option(
            names = "--log-format",
            paramLabel = "text|json",
            description = "How messages are written to standard error.")
    String logFormat = "text";

    /** Gives the exit status. */
    abstract int run(Invocation invocation);
}
