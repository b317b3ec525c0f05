package io.klaimflow.files;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Statistics of a whole CSV file. Every row is read, because even the last can change a column's type. */
final class CsvProfile {
    private static final int TITLE_ROWS = 10;
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand |sub)?totals?:?|sum:?");

    private final CsvDialect dialect;
    private final List<ColumnProfile> columns = new ArrayList<>();
    private final @Nullable Header header;
    private @Nullable Row first;
    private @Nullable Row last;
    private @Nullable Row firstOfOtherWidth;
    private boolean bareCell;
    private boolean quotedWord;

    CsvProfile(CsvDialect dialect, CsvOptions options) {
        this.dialect = dialect;
        RowReader rows = dialect.rows();
        Row names = options.header() ? rows.nextFilled() : null;
        Header found = names == null
                ? null
                : new Header(
                        names,
                        options.skip() == null
                                ? names.filledWidth()
                                : names.cells().size());
        long count = 0;
        for (Row row = rows.nextFilled(); row != null; row = rows.nextFilled()) {
            if (found != null) {
                found.check(row, dialect, count++ < TITLE_ROWS);
            }
            add(row);
        }
        if (names != null) {
            names.cells().forEach(this::noteQuotedWord);
            widen(names.filledWidth());
            found = new Header(names, columns.size());
        }
        header = found;
    }

    private void add(Row row) {
        first = first == null ? row : first;
        last = row;
        if (firstOfOtherWidth == null && row.cells().size() != first.cells().size()) {
            firstOfOtherWidth = row;
        }
        int width = row.filledWidth();
        widen(width);
        for (int i = 0; i < width; i++) {
            Row.Cell cell = row.cells().get(i);
            columns.get(i).add(row.line(), cell, dialect.delimiter());
            bareCell |= !cell.quoted() && !cell.text().isEmpty();
            noteQuotedWord(cell);
        }
    }

    private void widen(int width) {
        while (columns.size() < width) {
            columns.add(new ColumnProfile());
        }
    }

    private void noteQuotedWord(Row.Cell cell) {
        quotedWord = quotedWord || (!bareCell && cell.quoted() && !Cells.needsQuotes(cell.text()));
    }

    @Nullable
    Header header() {
        return header;
    }

    List<ColumnProfile> columns() {
        return columns;
    }

    /** Whether this is the first row below the header, and so may be the true header below a title. */
    boolean startsAt(long line) {
        return header != null && first != null && first.line() == line;
    }

    /** Whether a quoted cell is to be read as a string. It is not if the file quotes every cell, needed or not. */
    boolean quotesMatter() {
        return bareCell || !quotedWord;
    }

    /** Points out the rows that are probably not what they are taken for. */
    void warn(List<Column> typed, Consumer<String> warnings) {
        if (header == null) {
            if (first != null && firstOfOtherWidth != null) {
                warnings.accept("line " + firstOfOtherWidth.line() + " does not have as many cells as line "
                        + first.line() + ", so the tuples differ in length; --skip leaves out a title");
            }
            return;
        }
        List<Integer> numeric = IntStream.range(0, typed.size())
                .filter(i -> first == null
                        || typed.get(i).type() == ColumnType.NUMBER
                        || typed.get(i).type() == ColumnType.INT)
                .boxed()
                .toList();
        if (numeric.stream().anyMatch(i -> typed.get(i).notation().fits(header.name(i)))) {
            warnings.accept("line " + header.row().line()
                    + " is left out as the header, but has numbers; if it is data, use --no-header");
        }
        if (last != null
                && last.cells().stream()
                        .map(Row.Cell::text)
                        .filter(text -> !text.isEmpty())
                        .limit(1)
                        .anyMatch(TOTAL.asMatchPredicate())) {
            warnings.accept("line " + last.line() + " looks like a row of totals, and is a tuple like the others");
        }
    }
}
