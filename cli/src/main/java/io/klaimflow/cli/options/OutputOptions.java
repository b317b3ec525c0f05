package io.klaimflow.cli.options;

import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TuplePrinter;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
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

    @Option(names = "--columns", paramLabel = "NAME,...", description = "Print this header above CSV, TSV or a table.")
    @Nullable
    String columns;

    /** Checks the options at once, and gives a printer for each space. */
    public Function<String, TuplePrinter> printers(Terminal terminal) {
        TuplePrinter.Format fallback =
                terminal.environment().outIsTerminal() ? TuplePrinter.Format.TABLE : TuplePrinter.Format.JSONL;
        TuplePrinter.Format chosen =
                format == null ? fallback : OptionValues.choice("--format", format, TuplePrinter.Format.values());
        if (columns != null && (chosen == TuplePrinter.Format.JSONL || chosen == TuplePrinter.Format.JSON)) {
            throw new Refusal("--columns needs --format csv, tsv or table");
        }
        List<Value> header = columns == null
                ? List.of()
                : Stream.of(columns.split(",", -1)).<Value>map(Value.Str::new).toList();
        return space -> new TuplePrinter(terminal, space, chosen, raw, header);
    }
}
