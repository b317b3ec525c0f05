package io.klaimflow.files.csv;

import io.klaimflow.files.BadInput;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds the header among a file's first rows: below a title if that is beyond doubt, and never in a row of data. */
final class TableStart {
    private static final int SAMPLE_ROWS = 100;
    private static final int SAMPLE_CHARS = 1 << 20;
    /** Dates, times of day, mail addresses and URLs. */
    private static final Pattern NO_NAME = Pattern.compile("\\d{1,4}[-./]\\d{1,2}[-./]\\d|\\d{1,2}:\\d\\d"
            + "|\\d{1,2}[ -]\\p{L}{3,9}[ -]\\d{2,4}$|[\\w.+-]++@[\\w-]++\\.\\w|https?://");

    private static final Pattern REMARK = Pattern.compile("^(?:# |// |```)|: ");

    private final List<Row> rows = new ArrayList<>();
    private final Set<String> expected;
    private final CsvOptions options;

    /** @param expected the names that the header should have, if any are known */
    TableStart(CsvDialect dialect, CsvOptions options, List<String> expected) {
        this.options = options;
        this.expected = expected.stream().map(Column::key).collect(Collectors.toSet());
        RowReader reader = dialect.rows();
        long chars = 0;
        while (rows.size() < SAMPLE_ROWS && (chars < SAMPLE_CHARS || rows.size() < 2)) {
            Row row = reader.nextFilled();
            if (row == null) {
                break;
            }
            rows.add(row);
            chars += row.cells().stream()
                    .mapToLong(cell -> cell.text().length() + 1L)
                    .sum();
        }
    }

    /** Gives null if the file has no rows. */
    @Nullable
    Row header() {
        if (rows.isEmpty()) {
            return null;
        }
        boolean search = options.skip() == null;
        int full = firstFullRow();
        if (search && full > 0 && isHeaderBelowTitle(full)) {
            return rows.get(full);
        }
        Row first = rows.get(0);
        if (options.firstRow() == CsvOptions.FirstRow.PRESUMED_HEADER && !hasExpectedNames(first)) {
            refuseDoubtful(first, search);
        }
        return first;
    }

    /** The line of the first row, which is above the header if there is a title. */
    long firstLine() {
        return rows.get(0).line();
    }

    /** The first row with a cell in each column that the rows below it use. */
    private int firstFullRow() {
        BitSet used = new BitSet();
        int full = 0;
        for (int i = rows.size() - 1; i >= 0; i--) {
            Row row = rows.get(i);
            IntStream.range(0, row.cells().size())
                    .filter(column -> !row.text(column).isEmpty())
                    .forEach(used::set);
            full = row.texts().size() == used.cardinality() ? i : full;
        }
        return full;
    }

    private boolean isHeaderBelowTitle(int index) {
        Row header = rows.get(index);
        List<String> names = header.texts();
        List<Row> above = rows.subList(0, index);
        if (!above.stream().allMatch(row -> isTitle(row, names.size()))) {
            return false;
        }
        if (hasExpectedNames(header)) {
            return true;
        }
        boolean setOff = above.stream().allMatch(row -> row.texts().size() == 1)
                && (header.apart() || above.stream().allMatch(TableStart::isRemark))
                && index + 1 < rows.size();
        return names.stream().noneMatch(TableStart::isValue)
                && names.stream().map(Column::key).distinct().count() == names.size()
                && !above.stream().anyMatch(this::hasExpectedNames)
                && (namesValues(index) || (setOff && likeItsColumn(index) == null));
    }

    /** A title, a label with its value, or the names of groups of columns. */
    private static boolean isTitle(Row row, int width) {
        int cells = row.texts().size();
        return 2 * cells <= width || (cells == 2 && width == 3 && !row.text(0).isEmpty());
    }

    private static boolean isRemark(Row row) {
        return REMARK.matcher(row.texts().get(0)).find();
    }

    private static boolean isValue(String text) {
        return Amount.parse(text) != null
                || Cells.isBool(text)
                || NO_NAME.matcher(text).lookingAt();
    }

    private boolean hasExpectedNames(Row row) {
        return !expected.isEmpty()
                && row.texts().stream()
                        .map(text -> Column.key(Cells.unguard(text)))
                        .collect(Collectors.toSet())
                        .containsAll(expected);
    }

    private List<String> below(int index, int column) {
        return rows.subList(index + 1, rows.size()).stream()
                .map(row -> row.text(column))
                .filter(text -> !text.isEmpty())
                .toList();
    }

    /** Whether the row has a word above a column of mostly numbers, dates or the like, which no row of data has. */
    private boolean namesValues(int index) {
        Row row = rows.get(index);
        return IntStream.range(0, row.cells().size()).anyMatch(column -> {
            List<String> cells = below(index, column);
            return !row.text(column).isEmpty()
                    && 2 * cells.stream().filter(TableStart::isValue).count() > cells.size();
        });
    }

    /** A cell that comes again below, but for its digits: {@code paid} above {@code paid}, or A-1 above A-2. */
    private @Nullable String likeItsColumn(int index) {
        Row row = rows.get(index);
        return IntStream.range(0, row.cells().size())
                .filter(column ->
                        below(index, column).stream().map(TableStart::shape).anyMatch(shape(row.text(column))::equals))
                .mapToObj(row::text)
                .findFirst()
                .orElse(null);
    }

    private static String shape(String text) {
        return text.replaceAll("\\d+", "0");
    }

    private void refuseDoubtful(Row first, boolean search) {
        for (int i = 1; search && i < rows.size(); i++) {
            Row row = rows.get(i);
            if (hasExpectedNames(row) || beginsTable(i)) {
                throw new BadInput(
                        row.line(),
                        "it looks like the header, but the lines above it may be data; to leave them out, use --skip "
                                + (row.line() - 1) + ", and if line " + first.line() + " is the header, --header");
            }
        }
        String value = first.texts().stream()
                .filter(TableStart::isValue)
                .findFirst()
                .orElseGet(() -> namesValues(0) || repeatsItself(first) ? null : likeItsColumn(0));
        if (value != null) {
            throw new BadInput(
                    first.line(),
                    "it should be the header, but looks like data with its " + Cells.excerpt(value)
                            + "\nIf it is data, use --no-header. If it is the header, use --header."
                            + " If it is a title, leave it out with --skip.");
        }
        // Above nothing but text, only its words or an empty row tell a title from a header of the same width.
        if (search
                && rows.size() > 2
                && rows.get(1).filledWidth() == first.filledWidth()
                && !namesValues(0)
                && (isRemark(first) || (rows.get(1).apart() && !rows.get(2).apart()))) {
            throw new BadInput(
                    first.line(), "it may be the header or a title; use --header, or leave the title out with --skip");
        }
    }

    /** Whether the row has only words, below an empty row and above values. */
    private boolean beginsTable(int index) {
        Row row = rows.get(index);
        return row.apart()
                && row.texts().size() > 1
                && row.texts().stream()
                        .noneMatch(text -> isValue(text) || options.nulls().contains(text))
                && namesValues(index);
    }

    /** {@link StrayRows} has a better message for a header that comes again. */
    private boolean repeatsItself(Row first) {
        return first.texts().size() > 1
                && rows.stream().skip(1).anyMatch(row -> row.texts().equals(first.texts()));
    }
}
