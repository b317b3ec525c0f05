package io.klaimflow.files.csv;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import de.siegmar.fastcsv.writer.QuoteStrategy;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes tuples as rows. */
public final class CsvTupleWriter {
    private CsvTupleWriter() {}

    /** @param raw leaves out the guard against formulas */
    public static String of(List<List<Value>> tuples, char delimiter, boolean raw) {
        QuoteStrategy strings = new QuoteStrategy() {
            @Override
            public boolean quoteEmpty(int row, int column) {
                return true;
            }

            @Override
            public boolean quoteValue(int row, int column, String text) {
                return tuples.get(row - 1).get(column) instanceof Value.Str
                        ? Cells.needsQuotes(text)
                        : text.indexOf(',') >= 0;
            }
        };
        StringWriter text = new StringWriter();
        try (CsvWriter writer = CsvWriter.builder()
                .fieldSeparator(delimiter)
                .lineDelimiter(LineDelimiter.LF)
                .quoteStrategy(strings)
                .build(text)) {
            for (List<Value> tuple : tuples) {
                writer.writeRecord(tuple.stream().map(field -> cell(field, raw)).toList());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static @Nullable String cell(Value field, boolean raw) {
        if (field instanceof Value.Str string) {
            return raw ? string.value() : Cells.guard(string.value());
        }
        return field instanceof Value.Null ? null : Json.write(field);
    }
}
