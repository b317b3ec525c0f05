package io.klaimflow.files.csv;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Statistics of a whole CSV file. Every row is read, because even the last can change a column's type. */
final class CsvProfile {
    private static final int TITLE_ROWS = 10;

    private final List<ColumnProfile> columns = new ArrayList<>();
    private final @Nullable Header header;
    private int cellsInFirstRow;
    private boolean bareCell;
    private boolean quotedWord;

    /** @param strays hears of each row, unless the user has said that all are data */
    CsvProfile(CsvDialect dialect, @Nullable Header header, CsvOptions options, StrayRows strays) {
        this.header = header;
        RowReader rows = dialect.rows();
        if (header != null) {
            rows.nextFilled();
            widen(header.row().filledWidth());
        }
        long count = 0;
        for (Row filled = rows.nextFilled(); filled != null; filled = rows.nextFilled()) {
            Row row = filled.without(options.nulls());
            if (header != null) {
                header.check(row, dialect, count < TITLE_ROWS);
            }
            cellsInFirstRow = count++ == 0 ? row.cells().size() : cellsInFirstRow;
            @Nullable Amount[] amounts = add(row, dialect.delimiter());
            if (!options.allRows()) {
                strays.add(row, amounts);
            }
        }
        if (header != null) {
            header.row().cells().forEach(this::noteQuotedWord);
        }
    }

    private @Nullable Amount[] add(Row row, char delimiter) {
        @Nullable Amount[] amounts = new Amount[row.filledWidth()];
        widen(amounts.length);
        for (int i = 0; i < amounts.length; i++) {
            Row.Cell cell = row.cells().get(i);
            if (!cell.text().isEmpty()) {
                amounts[i] = Amount.parse(cell.text());
                columns.get(i).add(row.line(), cell, amounts[i], delimiter);
                bareCell |= !cell.quoted();
                noteQuotedWord(cell);
            }
        }
        return amounts;
    }

    private void widen(int width) {
        while (columns.size() < width) {
            columns.add(new ColumnProfile());
        }
    }

    private void noteQuotedWord(Row.Cell cell) {
        quotedWord = quotedWord || (!bareCell && cell.quoted() && !Cells.needsQuotes(cell.text()));
    }

    /** Up to the last one with a name or a cell. */
    List<ColumnProfile> columns() {
        return columns;
    }

    ColumnProfile column(int index) {
        return index < columns.size() ? columns.get(index) : new ColumnProfile();
    }

    /** From the header, or else the column's number. */
    String name(int index) {
        return header == null || header.name(index).isEmpty() ? String.valueOf(index + 1) : header.name(index);
    }

    /** The columns of the table. Those with neither a name nor a cell are only a sheet's margins. */
    List<Integer> indexes() {
        return IntStream.range(0, header == null ? Math.max(columns.size(), cellsInFirstRow) : columns.size())
                .filter(i -> header == null
                        || !header.name(i).isEmpty()
                        || columns.get(i).filled() > 0)
                .boxed()
                .toList();
    }

    /** Whether a quoted cell is to be read as a string. It is not if the file quotes every cell, needed or not. */
    boolean quotesMatter() {
        return bareCell || !quotedWord;
    }
}
