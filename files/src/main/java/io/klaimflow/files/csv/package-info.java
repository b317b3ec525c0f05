/**
 * Reads and writes tuples as CSV and TSV. A file is read rightly or refused: {@code CsvDialect} finds the delimiter,
 * {@code TableStart} the header, {@code StrayRows} the rows that are no data, {@code ColumnMatcher} the order of the
 * fields, and {@code TypeInference} their types. It may use its parent and the language.
 */
@NullMarked
package io.klaimflow.files.csv;

import org.jspecify.annotations.NullMarked;
