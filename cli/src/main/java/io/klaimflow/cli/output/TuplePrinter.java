package io.klaimflow.cli.output;

import io.klaimflow.files.csv.CsvTupleWriter;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.model.SpaceColumn;
import io.klaimflow.runtime.store.Spaces;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints the tuples of one space. It buffers nothing, because {@code --take} deletes a tuple once it is accepted. */
public final class TuplePrinter implements SpaceAdmin.Sink {
    private static final int TUPLES_A_REDRAW = 20_000;
    /** A string that would pass for another value, or whose ends would not show. */
    private static final Pattern NEEDS_TABLE_QUOTES =
            Pattern.compile("^(true|false|null|-?[0-9]+(\\.[0-9]+)?|)$|^[\\s\"\\[{]|\\s$|\\p{Cntrl}");

    private final Terminal terminal;
    private final String space;
    private final Format format;
    private final boolean raw;
    private final TextTable table = new TextTable();
    private final Set<Long> reported = new HashSet<>();
    private List<Value> header;
    private long printed;

    public enum Format {
        JSONL,
        CSV,
        TABLE,
        TSV,
        JSON
    }

    /** @param header is empty if the user has given none */
    public TuplePrinter(Terminal terminal, String space, Format format, boolean raw, List<String> header) {
        this.terminal = terminal;
        this.space = space;
        this.format = format;
        this.raw = raw;
        this.header = strings(header.stream());
    }

    private static List<Value> strings(Stream<String> names) {
        return names.<Value>map(Value.Str::new).toList();
    }

    @Override
    public void begin(Supplier<List<SpaceColumn>> columns) {
        if (format == Format.TABLE && header.isEmpty()) {
            header = strings(columns.get().stream().map(SpaceColumn::name));
        }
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
        if (redraw && terminal.live() && Files.isRegularFile(Path.of("/dev/stdout"))) {
            terminal.progress("Writing " + space + ": " + Humanize.count(printed, "tuple"));
        }
    }

    /** Completes the output, after the last tuple. */
    public void finish() {
        if (format == Format.JSON) {
            terminal.print(printed == 0 ? "[]\n" : "\n]\n");
        } else if (printed == 0 && !header.isEmpty()) {
            print(List.of(header));
        }
        terminal.eraseProgress();
    }

    private void print(List<List<Value>> tuples) {
        terminal.print(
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
            terminal.warn("row " + row.id() + " of " + space + " is left out: " + row.cause());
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
        String text = CsvTupleWriter.of(tuples, delimiter, raw);
        // CSV has no escapes, so a file must get control characters as they are.
        return terminal.environment().outIsTerminal() ? Printable.lines(text) : text;
    }

    private String table(List<List<Value>> tuples) {
        tuples.forEach(tuple -> table.add(tuple.stream().map(TuplePrinter::cell).toArray()));
        return table.take();
    }

    private static TextTable.Cell cell(Value field) {
        if (field instanceof Value.Str string
                && !NEEDS_TABLE_QUOTES.matcher(string.value()).find()) {
            return new TextTable.Cell(string.value(), false);
        }
        return new TextTable.Cell(Json.write(field), field instanceof Value.Num);
    }
}
