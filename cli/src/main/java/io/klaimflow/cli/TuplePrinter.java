package io.klaimflow.cli;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.Tuples;
import io.klaimflow.runtime.store.Spaces;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Prints the tuples of one space. It holds nothing back, since a tuple that it has accepted may leave the space. */
final class TuplePrinter implements Tuples.Sink {
    private static final Pattern FORMULA =
            Pattern.compile("[\\t\\r\\n]|[\\s\\p{Z}]*+[-=+@\\uFF0D\\uFF1D\\uFF0B\\uFF20]");
    private static final Pattern NEEDS_CSV_QUOTES = Pattern.compile("[\",;\\t\\r\\n]|^ | $|^$");
    /** A string that would pass for another value, or whose ends would not show. */
    private static final Pattern NEEDS_TABLE_QUOTES =
            Pattern.compile("^(true|false|null|-?[0-9]+(\\.[0-9]+)?|)$|^[\\s\"\\[{]|\\s$|\\p{Cntrl}");

    private final Invocation invocation;
    private final String space;
    private final Format format;
    private final boolean raw;
    private final Table table = new Table();
    private final Set<Long> reported = new HashSet<>();

    enum Format {
        JSONL,
        CSV,
        TABLE
    }

    TuplePrinter(Invocation invocation, String space, Format format, boolean raw) {
        this.invocation = invocation;
        this.space = space;
        this.format = format;
        this.raw = raw;
    }

    @Override
    public void accept(List<List<Value>> tuples) {
        invocation
                .terminal()
                .print(
                        switch (format) {
                            case JSONL -> jsonLines(tuples);
                            case CSV -> csv(tuples);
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

    private String csv(List<List<Value>> tuples) {
        String text = tuples.stream()
                .map(tuple -> tuple.stream().map(this::csvField).collect(Collectors.joining(",", "", "\n")))
                .collect(Collectors.joining());
        // CSV has no escapes, so a file must get control characters as they are.
        return invocation.console().outIsTerminal() ? Printable.lines(text) : text;
    }

    private String csvField(Value field) {
        if (field instanceof Value.Null) {
            return "";
        }
        String text = field instanceof Value.Str string ? string.value() : Json.write(field);
        if (!raw && field instanceof Value.Str && FORMULA.matcher(text).lookingAt()) {
            text = "'" + text;
        }
        return NEEDS_CSV_QUOTES.matcher(text).find() ? '"' + text.replace("\"", "\"\"") + '"' : text;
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
