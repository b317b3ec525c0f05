package io.klaimflow.files.csv;

import io.klaimflow.files.BadInput;
import io.klaimflow.files.TextSource;
import io.klaimflow.files.TupleReader;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A file of comma-, semicolon- or tab-separated rows, each of which is a tuple. */
public final class CsvFile {
    private final CsvOptions options;
    private final CsvDialect dialect;
    private final @Nullable Header header;
    private final CsvProfile profile;
    private final ColumnMatcher matcher;
    private final List<FieldReader> fields = new ArrayList<>();
    /** Whether each row gives as many fields as it has cells, since nothing says how many there should be. */
    private final boolean ragged;

    private final List<String> leftOut = new ArrayList<>();

    /**
     * Reads the file to its end, to learn its columns.
     *
     * @param tabs whether the file is said to be TSV
     * @param picks the names or numbers of the columns to read; none means all
     * @param known the columns of the space that the file is for, if it has any
     * @throws BadInput if the file does not have those, or could be read in two ways
     */
    public CsvFile(TextSource text, CsvOptions options, boolean tabs, List<String> picks, List<Column> known) {
        this.options = options;
        List<String> knownNames = known.stream().map(Column::name).toList();
        CsvDialect whole = CsvDialect.of(text, options, tabs);
        List<String> expected = known.isEmpty() && picks.stream().noneMatch(Cells::isDigits) ? picks : knownNames;
        header = options.firstRow() == CsvOptions.FirstRow.DATA ? null : findHeader(whole, expected);
        dialect = header == null ? whole : whole.startingAt(header.row());
        whole.dropped().stream()
                .filter(line -> line > 0 && !options.dropped().contains(line))
                .forEach(line -> leftOut.add("line " + line + ", the last row"));

        StrayRows strays = new StrayRows(header == null ? knownNames : names(header), header != null);
        profile = new CsvProfile(dialect, header, options, strays);
        matcher = new ColumnMatcher(profile, header);
        ragged = header == null && picks.isEmpty() && known.isEmpty();
        List<Integer> picked = matcher.pick(picks);
        Map<Integer, ColumnType> given = givenTypes(picked);
        List<Integer> indexes =
                known.isEmpty() || picked.isEmpty() ? picked : matcher.match(picked, !picks.isEmpty(), known);
        strays.finish(profile.columns(), i -> {
            int field = known.isEmpty() ? -1 : indexes.indexOf(i);
            return given.get(i) == ColumnType.STRING
                    || given.get(i) == ColumnType.JSON
                    || (field >= 0 && known.get(field).type() == ColumnType.STRING);
        });

        TypeInference inference = new TypeInference(profile, dialect, options);
        for (int index : indexes) {
            Column column =
                    known.isEmpty() ? new Column(profile.name(index), ColumnType.AUTO) : known.get(fields.size());
            fields.add(inference.reader(index, column, given.getOrDefault(index, ColumnType.AUTO)));
        }
    }

    private @Nullable Header findHeader(CsvDialect whole, List<String> expected) {
        TableStart start = new TableStart(whole, options, expected);
        Row row = start.header();
        if (row == null) {
            return null;
        }
        long first = start.firstLine();
        if (first < row.line()) {
            long last = row.line() - 1;
            leftOut.add((first == last ? "line " + last : "lines " + first + " to " + last) + ", above the header");
        }
        return new Header(row, options.skip() != null);
    }

    private static List<String> names(Header header) {
        return IntStream.range(0, header.row().filledWidth())
                .mapToObj(header.row()::text)
                .toList();
    }

    private Map<Integer, ColumnType> givenTypes(List<Integer> columns) {
        Map<Integer, ColumnType> given = new HashMap<>();
        options.namedTypes().forEach((name, type) -> matcher.find(name).forEach(i -> given.put(i, type)));
        int listed = options.types().size();
        int width = columns.size();
        // Without a header, empty columns at the end may be only the sheet's.
        int least = ragged ? profile.columns().size() : width;
        if (listed > 0 && width > 0 && (listed < least || (listed > width && !ragged))) {
            throw new BadInput("it has " + width + (width == 1 ? " column" : " columns") + ", but --types lists "
                    + listed + "; to set only some, write --types COLUMN=TYPE");
        }
        for (int i = 0; i < Math.min(listed, width); i++) {
            given.put(columns.get(i), options.types().get(i));
        }
        return given;
    }

    /** Whether the names of the {@link #columns} come from the file. */
    public boolean hasHeader() {
        return header != null;
    }

    /** One for each field of the tuples. */
    public List<Column> columns() {
        return fields.stream().map(FieldReader::column).toList();
    }

    /** The names of all columns in the file, or their numbers where they have none. */
    public List<String> names() {
        return profile.indexes().stream().map(profile::name).toList();
    }

    /** Whether a flag can mean one of the file's columns by this name or number. */
    public boolean has(String column) {
        return !matcher.find(column).isEmpty();
    }

    /** {@code id:number, name:string}, for the user to see how the file was understood. */
    public String layout() {
        return Column.list(fields.stream().map(this::describe).toList());
    }

    private String describe(FieldReader field) {
        String name = field.column().name();
        String own = profile.name(field.index());
        boolean standsIn = header != null && !Column.key(own).equals(Column.key(name));
        return (standsIn ? Column.label(own) + " as " : "") + Column.label(name) + ":"
                + field.column().type();
    }

    /** The lines that are left out though the user has not numbered them, in words. */
    public List<String> leftOut() {
        return leftOut;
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
            return row == null ? null : tuple(row.without(options.nulls()));
        };
    }

    private boolean isEmptyString(Row.Cell cell) {
        return profile.quotesMatter() && cell.quoted();
    }

    private List<Value> tuple(Row row) {
        if (header != null) {
            header.check(row, dialect, false);
        }
        Value[] values = new Value[ragged ? row.cells().size() : fields.size()];
        for (int i = 0; i < values.length; i++) {
            FieldReader field = i < fields.size()
                    ? fields.get(i)
                    : new FieldReader(i, new Column(profile.name(i), ColumnType.AUTO), NumberStyle.POINT, false);
            try {
                values[i] = value(row, field);
            } catch (Failure e) {
                throw new BadInput(
                        row.line(),
                        "column " + Column.label(profile.name(field.index())) + ": " + e.reason()
                                + (field.inherited()
                                        ? "\nThe space has it as "
                                                + field.column().type() + ", and " + ColumnMatcher.REPLACE + "."
                                        : ""));
            }
        }
        List<Value> tuple = List.of(values);
        try {
            Limits.checkTuple(tuple);
        } catch (Failure e) {
            throw new BadInput(row.line(), e.reason());
        }
        return tuple;
    }

    private Value value(Row row, FieldReader field) {
        if (field.index() >= row.cells().size()) {
            if (header == null) {
                throw new Failure("the row ends before it");
            }
            return Value.NULL;
        }
        Row.Cell cell = row.cells().get(field.index());
        ColumnType type = field.column().type();
        boolean text = type == ColumnType.STRING || type == ColumnType.AUTO;
        boolean missing = cell.text().isEmpty() && !(text && isEmptyString(cell));
        return missing ? Value.NULL : field.read(cell.text(), dialect.raw());
    }
}
