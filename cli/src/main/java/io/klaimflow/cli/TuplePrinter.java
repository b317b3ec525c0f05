package io.klaimflow.cli;

import io.klaimflow.cli.files.CsvText;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.store.Spaces;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints the tuples of one space. It holds nothing back, since a tuple that it has accepted may leave the space. */
final class TuplePrinter implements SpaceAdmin.Sink {
    private static final int TUPLES_A_REDRAW = 20_000;
    /** A string that would pass for another value, or whose ends would not show. */
    private static final Pattern NEEDS_TABLE_QUOTES =
            Pattern.compile("^(true|false|null|-?[0-9]+(\\.[0-9]+)?|)$|^[\\s\"\\[{]|\\s$|\\p{Cntrl}");

    private final Invocation invocation;
    private final String space;
    private final Format format;
    private final boolean raw;
    private final List<Value> header;
    private final Table table = new Table();
    private final Set<Long> reported = new HashSet<>();
    private long printed;
    private boolean progressShown;

    enum Format {
        JSONL,
        CSV,
        TABLE,
        TSV,
        JSON
    }

    /** @param header is empty if there is none */
    TuplePrinter(Invocation invocation, String space, Format format, boolean raw, List<Value> header) {
        this.invocation = invocation;
        this.space = space;
        this.format = format;
        this.raw = raw;
        this.header = header;
    }

    @Override
    public void accept(List<List<Value>> tuples) {
        print(
                printed == 0 && !header.isEmpty()
                        ? Stream.concat(Stream.of(header), tuples.stream()).toList()
                        : tuples);
        boolean redraw = printed / TUPLES_A_REDRAW != (printed + tuples.size()) / TUPLES_A_REDRAW;
        printed += tuples.size();
        // What reads a pipe may write to the same terminal, so only an export to a file shows progress.
        if (redraw && invocation.terminal().live() && Files.isRegularFile(Path.of("/dev/stdout"))) {
            invocation.terminal().progress("Writing " + space + ": " + Words.count(printed, "tuple"));
            progressShown = true;
        }
    }

    /** Completes the output, after the last tuple. */
    void finish() {
        if (format == Format.JSON) {
            invocation.terminal().print(printed == 0 ? "[]\n" : "\n]\n");
        } else if (printed == 0 && !header.isEmpty()) {
            print(List.of(header));
        }
        if (progressShown) {
            invocation.terminal().progress("");
        }
    }

    private void print(List<List<Value>> tuples) {
        invocation
                .terminal()
                .print(
                        switch (format) {
                            case JSONL -> jsonLines(tuples);
                            case JSON -> jsonElements(tuples);
                            case CSV -> csv(tuples, ',');
                            case TSV -> csv(tuples, '\t');
                            case TABLE -> table(tuples);
                        });
    }

    @Override
    public void unreadable(Spaces.Unreadable row) {
        if (reported.add(row.id())) {
            invocation.terminal().say("warning: row " + row.id() + " of " + space + " is left out: " + row.cause());
        }
    }

    private static String jsonLines(List<List<Value>> tuples) {
        StringBuilder text = new StringBuilder();
        for (List<Value> tuple : tuples) {
            Json.appendTuple(text, tuple);
            text.append('\n');
        }
        return Printable.lines(text.toString());
    }

    private String jsonElements(List<List<Value>> tuples) {
        return Printable.lines(tuples.stream()
                .map(Json::writeTuple)
                .collect(Collectors.joining(",\n", printed == 0 ? "[\n" : ",\n", "")));
    }

    private String csv(List<List<Value>> tuples, char delimiter) {
        String text = CsvText.of(tuples, delimiter, raw);
        // CSV has no escapes, so a file must get control characters as they are.
        return invocation.console().outIsTerminal() ? Printable.lines(text) : text;
    }

    private String table(List<List<Value>> tuples) {
        tuples.forEach(tuple -> table.add(tuple.stream().map(TuplePrinter::cell).toArray()));
        return table.take();
    }

    private static Table.Cell cell(Value field) {
        if (field instanceof Value.Str string
                && !NEEDS_TABLE_QUOTES.matcher(string.value()).find()) {
            return new Table.Cell(string.value(), false);
        }
        return new Table.Cell(Json.write(field), field instanceof Value.Num);
    }
}
