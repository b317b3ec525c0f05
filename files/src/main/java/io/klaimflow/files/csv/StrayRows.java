package io.klaimflow.files.csv;

import io.klaimflow.files.BadInput;
import io.klaimflow.files.csv.ColumnProfile.Trait;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Refuses the rows of a table that look like no data: totals, units, notes, and a header that comes again. */
final class StrayRows {
    private static final String TOTAL = "(?:grand |sub-?)?totals?|sum|(?:gesamt|zwischen)?summe|gesamt|totale|totaal"
            + "|sous-total|somme|suma|summa|razem|\u0438\u0442\u043E\u0433\u043E|[\u5408\u5C0F\u603B][\u8A08\u8BA1]";
    private static final Pattern ONLY_TOTAL = Pattern.compile("(?iu)(?:" + TOTAL + ") ?:?");
    private static final Pattern WITH_TOTAL = Pattern.compile("(?iu)(?:" + TOTAL + ")[ :].*|.* totals?:?");
    private static final Pattern AVERAGE =
            Pattern.compile("(?iu)(?:average|avg|mean|median|durchschnitt|mittelwert|moyenne|promedio|gemiddelde) ?:?");
    /** A total may include a tax or a discount, and so only be near its column's sum. */
    private static final double LEAST_SHARE = 0.75;

    private static final int LONGEST_LABEL = 60;
    /** A sum is no coincidence if its digits and its addends come to so many. */
    private static final int TELLING = 6;

    /** Sums are doubles, because they only raise a suspicion and there is one to add for each cell. */
    private static final class Sums {
        double all;
        long addends;
        long filled;
    }

    private final List<String> names;
    private final boolean headed;
    private final List<Sums> sums = new ArrayList<>();
    private long rows;
    private boolean spaceInFirstColumn;
    private @Nullable Row first;
    /** It is added to the sums only when the next row comes, so that it can be compared with them as the last. */
    private @Nullable Row latest;

    private @Nullable Amount[] latestAmounts = new Amount[0];

    /** @param names those of the header, or those that a file without one is known to stand for */
    StrayRows(List<String> names, boolean headed) {
        this.names = names;
        this.headed = headed;
    }

    /** @param amounts one for each cell up to the last filled one */
    void add(Row row, @Nullable Amount[] amounts) {
        if (latest != null) {
            settle(latest, false);
        }
        first = first == null ? row : first;
        if (repeatsNames(row)) {
            throw stray(row, headed ? "it repeats the header" : "it looks like a header, despite --no-header");
        }
        if (!headed && rows == 1 && row.apart() && first.texts().size() == 1 && amounts.length > 2) {
            throw stray(first, "it looks like a title");
        }
        if (!headed && row.cells().size() != first.cells().size()) {
            throw new BadInput(
                    row.line(),
                    "it does not have as many cells as line " + first.line() + "; --skip leaves out a title,"
                            + " --drop-lines any other row, and --all-rows loads tuples that differ in length");
        }
        latest = row;
        latestAmounts = amounts;
    }

    /** @param mayBeText whether the user or the space has said so of a column */
    void finish(List<ColumnProfile> columns, IntPredicate mayBeText) {
        Row top = first;
        if (top == null || latest == null) {
            return;
        }
        settle(latest, true);
        if (top.texts().stream().anyMatch(text -> Amount.parse(text) != null)) {
            return;
        }
        for (int i = 0; i < columns.size(); i++) {
            ColumnProfile cells = columns.get(i);
            boolean onlyWord =
                    cells.count(Trait.WORD) == 1 && cells.first(Trait.WORD).line() == top.line();
            if (onlyWord && cells.hasAny(Trait.NUMBER) && cells.hasAny(Trait.BARE) && !mayBeText.test(i)) {
                throw new BadInput(
                        top.line(),
                        "it has " + Cells.excerpt(top.text(i)) + " above numbers, like a row of units or a header"
                                + "\nTo leave it out, use --drop-lines " + top.line() + ". If it is the header, "
                                + (headed ? "use --skip " + (top.line() - 1) : "leave out --no-header")
                                + ". If it is data, use --types " + (i + 1) + "=string.");
            }
        }
    }

    private boolean repeatsNames(Row row) {
        for (int i = 0; i < names.size(); i++) {
            if (!row.text(i).equalsIgnoreCase(names.get(i))) {
                return false;
            }
        }
        return names.size() > 1;
    }

    private void settle(Row row, boolean last) {
        while (sums.size() < latestAmounts.length) {
            sums.add(new Sums());
        }
        if (rows > 0 && isTotal(row, last)) {
            throw stray(row, "it looks like a row of totals");
        }
        if (last && rows > 1 && isNote(row)) {
            throw stray(row, "it looks like a note below the table");
        }
        rows++;
        spaceInFirstColumn |= row.text(0).indexOf(' ') >= 0;
        for (int i = 0; i < latestAmounts.length; i++) {
            Sums column = sums.get(i);
            column.filled += row.text(i).isEmpty() ? 0 : 1;
            double value = value(latestAmounts[i]);
            column.all += value;
            column.addends += value == 0 ? 0 : 1;
        }
    }

    /** A company or a film may be called Total, so the word alone counts only in the last row. */
    private boolean isTotal(Row row, boolean last) {
        // Most rows begin with a number, and so need no pattern.
        String label = latestAmounts.length > 0 && latestAmounts[0] != null ? "" : label(row);
        boolean only = matches(ONLY_TOTAL, label)
                || (last
                        && row.texts().stream().anyMatch(text -> matches(ONLY_TOTAL, text))
                        && numbers().anyMatch(this::isSum));
        if (only || matches(WITH_TOTAL, label)) {
            return (only && last)
                    || ((only || last) && hasGap(row))
                    || numbers().anyMatch(this::isSum)
                    || (last && numbers().anyMatch(this::outweighsTheRest));
        }
        if (last && rows > 1 && matches(AVERAGE, label) && numbers().findAny().isPresent()) {
            return true;
        }
        if (!last || numbers().findAny().isEmpty()) {
            return false;
        }
        boolean unlabelled = row.text(0).isEmpty() && sums.get(0).filled == rows;
        int needed = hasGap(row) ? TELLING - 1 : TELLING;
        return numbers().allMatch(i -> isSum(i) && sums.get(i).addends > 1)
                && (unlabelled || numbers().anyMatch(i -> significantDigits(i) + sums.get(i).addends >= needed));
    }

    private static boolean matches(Pattern label, String text) {
        return !text.isEmpty()
                && text.length() <= LONGEST_LABEL
                && label.matcher(text).matches();
    }

    /** The first cell that is not empty. */
    private static String label(Row row) {
        for (Row.Cell cell : row.cells()) {
            if (!cell.text().isEmpty()) {
                return cell.text();
            }
        }
        return "";
    }

    private boolean isNote(Row row) {
        return sums.size() > 1
                && row.filledWidth() == 1
                && latestAmounts[0] == null
                && hasGap(row)
                && (row.apart() || (!spaceInFirstColumn && row.text(0).indexOf(' ') >= 0));
    }

    /** Whether the row leaves a column empty that every row above it fills. */
    private boolean hasGap(Row row) {
        return IntStream.range(0, sums.size())
                .anyMatch(i -> sums.get(i).filled == rows && row.text(i).isEmpty());
    }

    /** The columns in which the latest row has a number other than zero. */
    private IntStream numbers() {
        return IntStream.range(0, latestAmounts.length).filter(i -> value(latestAmounts[i]) != 0);
    }

    private boolean isSum(int column) {
        double value = value(latestAmounts[column]);
        return Math.abs(value - sums.get(column).all) <= 1e-9 * Math.abs(value);
    }

    private boolean outweighsTheRest(int column) {
        return sums.get(column).addends > 1
                && Math.abs(value(latestAmounts[column])) >= LEAST_SHARE * Math.abs(sums.get(column).all);
    }

    private int significantDigits(int column) {
        return new BigDecimal(value(latestAmounts[column]), MathContext.DECIMAL32)
                .stripTrailingZeros()
                .precision();
    }

    /** Digits with two readings get the one with a point. At worst, that hides a total which has no label. */
    private static double value(@Nullable Amount amount) {
        if (amount == null || amount.isPadded()) {
            return 0;
        }
        double value = Double.parseDouble(amount.plain(amount.point() ? NumberStyle.POINT : NumberStyle.COMMA));
        return Double.isFinite(value) ? value : 0;
    }

    private static BadInput stray(Row row, String reason) {
        return new BadInput(
                row.line(),
                reason + "; to leave it out, use --drop-lines " + row.line() + ", and if it is data, --all-rows");
    }
}
