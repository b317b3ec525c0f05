package io.klaimflow.cli;

import picocli.CommandLine.Option;

/** A command, once picocli has filled in its arguments. */
abstract class Action {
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
