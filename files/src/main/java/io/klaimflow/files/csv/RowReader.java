package io.klaimflow.files.csv;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import io.klaimflow.files.BadInput;
import io.klaimflow.files.TextSource;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Values;
import java.io.Reader;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Splits delimited text into rows of cells. */
final class RowReader {
    private static final int MAX_CELLS = 100_000;

    private final Collector collector;
    private final Iterator<Row> rows;
    private final Set<Long> dropped;

    /**
     * @param dropped the lines on which rows begin that are left out
     * @param raw keeps the spaces around bare cells
     */
    RowReader(Reader in, char delimiter, int skip, Set<Long> dropped, boolean raw) {
        this.dropped = dropped;
        collector = new Collector(raw);
        CsvReader<Row> reader = CsvReader.builder()
                .fieldSeparator(delimiter)
                .allowUnclosedQuote(false)
                .skipEmptyLines(false)
                .trimWhitespacesAroundQuotes(true)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(Limits.MAX_VALUE_BYTES)
                .build(collector, in);
        try {
            reader.skipLines(skip);
        } catch (CsvParseException e) {
            throw new BadInput("it has fewer lines than --skip " + skip + " leaves out");
        }
        rows = reader.iterator();
    }

    /** Gives null at the end. */
    @Nullable
    Row next() {
        try {
            while (rows.hasNext()) {
                Row row = rows.next();
                if (!dropped.contains(row.line())) {
                    return row;
                }
            }
            return null;
        } catch (CsvParseException e) {
            // The library wraps whatever the input or the collector throws.
            if (e.getCause() instanceof RuntimeException cause) {
                throw cause;
            }
            if (e.getCause() instanceof Error cause) {
                throw cause;
            }
            throw new BadInput(collector.line, explain(String.valueOf(e.getMessage())));
        }
    }

    @Nullable
    Row nextFilled() {
        Row row = next();
        while (row != null && row.isEmpty()) {
            row = next();
        }
        return row;
    }

    private static String explain(String message) {
        if (message.startsWith("Unclosed")) {
            return "a quote is never closed";
        }
        if (message.startsWith("Unexpected")) {
            return "text follows a closing quote; write a quote inside a cell twice, or name the right --delimiter";
        }
        return "a cell is over the limit of 8 MiB, or a quote is never closed";
    }

    private static final class Collector extends CsvCallbackHandler<Row> {
        private final boolean raw;
        private List<Row.Cell> cells = List.of();
        private long line;
        private long chars;
        private boolean afterEmptyRow;

        Collector(boolean raw) {
            this.raw = raw;
        }

        @Override
        protected void beginRecord(long startingLine) {
            cells = new ArrayList<>();
            line = startingLine;
            chars = 0;
        }

        @Override
        protected void addField(char[] buffer, int offset, int length, boolean quoted) {
            int start = offset;
            int end = offset + length;
            while (!quoted && !raw && start < end && buffer[start] == ' ') {
                start++;
            }
            while (!quoted && !raw && start < end && buffer[end - 1] == ' ') {
                end--;
            }
            chars += end - start;
            if (chars > Limits.MAX_VALUE_BYTES || cells.size() == MAX_CELLS) {
                throw new BadInput(line, "the row is over the limit of 8 MiB or 100,000 cells");
            }
            String text = new String(buffer, start, end - start);
            try {
                cells.add(new Row.Cell(Values.storable(text), quoted));
            } catch (Failure e) {
                // UTF-16 without a byte-order mark is good UTF-8, with NUL from its first line on.
                throw new BadInput(
                        line,
                        "column " + (cells.size() + 1) + ": " + e.reason()
                                + (line == 1 ? "; " + TextSource.ENCODING_HINT : ""));
            }
        }

        @Override
        protected Row buildRecord() {
            Row row = new Row(line, cells, afterEmptyRow);
            afterEmptyRow = row.isEmpty();
            return row;
        }

        @Override
        protected RecordType getRecordType() {
            return cells.isEmpty() ? RecordType.EMPTY : RecordType.DATA;
        }

        @Override
        protected int getFieldCount() {
            return cells.size();
        }

        @Override
        protected void setEmpty() {}

        @Override
        protected void setComment(char[] buffer, int offset, int length) {
            throw new IllegalStateException("comments are turned off");
        }
    }
}
