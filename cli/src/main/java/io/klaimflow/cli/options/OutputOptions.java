package io.klaimflow.cli.options;

import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TuplePrinter;
import io.klaimflow.runtime.error.Refusal;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** How tuples are printed. */
public final class OutputOptions {
    @Option(
            names = "--format",
            paramLabel = "jsonl|json|csv|tsv|table",
            description = "Default: table on a terminal, else jsonl.")
    @Nullable
    String format;

    @Option(names = "--raw", description = "In CSV, do not guard text that a spreadsheet would run as a formula.")
    public boolean raw;

    /**
     * Checks the options at once, and gives a printer for each space.
     *
     * @param header is empty if the user has given none
     */
    public Function<String, TuplePrinter> printers(Terminal terminal, List<String> header) {
        if (!header.isEmpty() && !takesHeader(terminal)) {
            throw new Refusal("--columns needs --format csv, tsv or table");
        }
        TuplePrinter.Format chosen = format(terminal);
        return space -> new TuplePrinter(terminal, space, chosen, raw, header);
    }

    public boolean takesHeader(Terminal terminal) {
        TuplePrinter.Format chosen = format(terminal);
        return chosen != TuplePrinter.Format.JSONL && chosen != TuplePrinter.Format.JSON;
    }

    /** Whether the format is left to depend on where the output goes. */
    public boolean isDefault() {
        return format == null;
    }

    private TuplePrinter.Format format(Terminal terminal) {
        if (format != null) {
            return OptionValues.choice("--format", format, TuplePrinter.Format.values());
        }
        return terminal.environment().outIsTerminal() ? TuplePrinter.Format.TABLE : TuplePrinter.Format.JSONL;
    }
}
