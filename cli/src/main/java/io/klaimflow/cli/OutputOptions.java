package io.klaimflow.cli;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How tuples are printed. */
final class OutputOptions {
    @Option(
            names = "--format",
            paramLabel = "jsonl|csv|table",
            description = "Default: table on a terminal, else jsonl.")
    @Nullable
    String format;

    @Option(names = "--raw", description = "In CSV, do not guard text that a spreadsheet would run as a formula.")
    boolean raw;

    /** Checks the options at once, and gives a printer for each space. */
    Function<String, TuplePrinter> printers(Invocation invocation) {
        TuplePrinter.Format fallback =
                invocation.console().outIsTerminal() ? TuplePrinter.Format.TABLE : TuplePrinter.Format.JSONL;
        TuplePrinter.Format chosen =
                format == null ? fallback : Arguments.choice("--format", format, TuplePrinter.Format.values());
        return space -> new TuplePrinter(invocation, space, chosen, raw);
    }
}
