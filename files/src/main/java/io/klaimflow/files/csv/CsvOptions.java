package io.klaimflow.files.csv;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about a table. Null leaves a choice to the file.
 *
 * @param skip the number of lines above the table
 * @param dropped the lines on which rows begin that are no data, or {@link #LAST_ROW}
 * @param allRows says that the other rows are data, whatever they look like
 * @param nulls the texts that stand for an empty cell
 * @param types one for each column, or none
 * @param namedTypes by a column's name or its number from 1
 * @param raw keeps formula guards, and the spaces around bare cells
 */
public record CsvOptions(
        FirstRow firstRow,
        @Nullable Integer skip,
        Set<Long> dropped,
        boolean allRows,
        @Nullable Character delimiter,
        @Nullable NumberStyle notation,
        Set<String> nulls,
        List<ColumnType> types,
        Map<String, ColumnType> namedTypes,
        boolean raw) {
    public static final long LAST_ROW = -1;

    public enum FirstRow {
        /** It is the header, and is refused if it looks like data. */
        PRESUMED_HEADER,
        HEADER,
        DATA
    }
}
