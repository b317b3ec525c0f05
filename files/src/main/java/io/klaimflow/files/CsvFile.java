package io.klaimflow.files;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A file of comma-, semicolon- or tab-separated rows, each of which is a tuple. */
public final class CsvFile {
    private static final int COLUMNS_SHOWN = 20;

    private final CsvDialect dialect;
    private final @Nullable Header header;
    private final boolean quotesMatter;
    private final List<Column> columns;
    private final List<String> warnings = new ArrayList<>();

    /**
     * Reads the file to its end, to learn its columns.
     *
     * @param tabs whether the file is said to be TSV
     */
    public CsvFile(TextSource text, CsvOptions options, boolean tabs) {
        dialect = CsvDialect.of(text, options, tabs);
        CsvProfile profile = new CsvProfile(dialect, options);
        header = profile.header();
        quotesMatter = profile.quotesMatter();
        columns = new TypeInference(profile, dialect, options).columns(warnings::add);
        profile.warn(columns, warnings::add);
    }

    /** The names of the columns, or their numbers where they have none. */
    public List<String> names() {
        return columns.stream().map(Column::name).toList();
    }

    /** {@code id:number, name:string}, for the user to see how the file was understood. */
    public String layout() {
        return columns.stream()
                .limit(COLUMNS_SHOWN)
                .map(column -> column.label() + ":" + column.type())
                .collect(Collectors.joining(", ", "", columns.size() > COLUMNS_SHOWN ? ", ..." : ""));
    }

    public List<String> warnings() {
        return warnings;
    }

    public TupleReader open() {
        RowReader rows = dialect.rows();
        if (header != null) {
            rows.nextFilled();
        }
        return () -> {
            Row row = rows.next();
            while (row != null && row.isEmpty() && row.cells().stream().noneMatch(this::isEmptyString)) {
                row = rows.next();
            }
            return row == null ? null : tuple(row);
        };
    }

    private boolean isEmptyString(Row.Cell cell) {
        return quotesMatter && cell.quoted();
    }

    private List<Value> tuple(Row row) {
        if (header != null) {
            header.check(row, dialect, false);
        }
        Value[] fields = new Value[header == null ? row.cells().size() : header.width()];
        for (int i = 0; i < fields.length; i++) {
            Column column = i < columns.size()
                    ? columns.get(i)
                    : new Column(String.valueOf(i + 1), ColumnType.STRING, NumberStyle.PLAIN);
            try {
                fields[i] = field(row.cells().get(i), column);
            } catch (Failure e) {
                throw new BadInput(row.line(), "column " + column.label() + ": " + e.reason());
            }
        }
        List<Value> tuple = List.of(fields);
        try {
            Limits.checkTuple(tuple);
        } catch (Failure e) {
            throw new BadInput(row.line(), e.reason());
        }
        return tuple;
    }

    private Value field(Row.Cell cell, Column column) {
        boolean missing = cell.text().isEmpty() && !(isEmptyString(cell) && column.type() == ColumnType.STRING);
        return missing ? Value.NULL : column.read(cell.text(), dialect.raw());
    }
}
