package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.SiteOptions;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.runtime.site.Sites;
import picocli.CommandLine.Mixin;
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

    /** Every command takes these, so that a script can pass the same options to each. */
    @Mixin
    SiteOptions where = new SiteOptions();

    /** Connects to nothing yet. */
    final Sites sites(Terminal terminal) {
        return where.sites(terminal.environment());
    }

    /** Gives the exit status. */
    abstract int run(Terminal terminal);
}
