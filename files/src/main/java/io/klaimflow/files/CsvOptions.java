package io.klaimflow.files;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user has said about a table. Null leaves a choice to the file.
 *
 * @param skip the number of lines above the table
 * @param types one for each column, or none
 * @param namedTypes by a column's name or its number from 1
 * @param raw keeps formula guards, and the spaces around bare cells
 */
public record CsvOptions(
        boolean header,
        @Nullable Integer skip,
        @Nullable Character delimiter,
        @Nullable NumberStyle notation,
        List<ColumnType> types,
        Map<String, ColumnType> namedTypes,
        boolean raw) {}
