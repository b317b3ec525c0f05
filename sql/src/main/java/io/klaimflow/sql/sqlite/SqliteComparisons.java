package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Value;
import io.klaimflow.sql.usertable.Condition;
import io.klaimflow.sql.usertable.Pushdown;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Comparisons in SQLite, which puts NULL before numbers, numbers before text and text before blobs. So the values that have no
 * order with a given one lie in ranges too, which an index finds.
 *
 * @param seeks whether the conditions are meant for an index. If not, they are as few as will do.
 * @param bytewise an expression for the column, whose strings compare by their bytes
 */
record SqliteComparisons(boolean seeks, Function<SqliteColumn, String> bytewise)
        implements Pushdown.Comparisons<SqliteColumn> {
    @Override
    public Optional<Condition> equalTo(SqliteColumn column, Value value) {
        List<Condition> spellings = new ArrayList<>();
        for (Object spelling : column.spellings(value)) {
            spellings.add(Condition.of("t." + column.sql() + " IS ?", new @Nullable Object[] {spelling}));
        }
        return spellings.isEmpty() ? Optional.empty() : Optional.of(Condition.any(spellings));
    }

    /** SQLite finds no index for an OR with IS NULL in it, if the column under a view cannot be NULL. */
    @Override
    public Condition isNull(SqliteColumn column) {
        return equalTo(column, Value.NULL).orElseThrow();
    }

    @Override
    public Optional<Condition> otherThan(SqliteColumn column, Value value) {
        boolean exact = column.keepsExactly(value) && (!(value instanceof Value.Num number) || isSmallInt(number));
        return exact
                ? Optional.of(Condition.of(
                        bytewise.apply(column) + " IS NOT ?",
                        column.spellings(value).get(0)))
                : Optional.empty();
    }

    @Override
    public Optional<Pushdown.Split> compare(SqliteColumn column, Pushdown.Range range) {
        if (column.meaning() == SqliteColumn.Meaning.JSON) {
            return Optional.empty();
        }
        return range.isNumeric() ? numbers(column, range) : Optional.of(strings(column, range));
    }

    private Optional<Pushdown.Split> numbers(SqliteColumn column, Pushdown.Range range) {
        if (column.meaning() == SqliteColumn.Meaning.BOOLEAN || column.affinity() == SqliteColumn.Affinity.TEXT) {
            return Optional.empty();
        }
        String name = "t." + column.sql();
        List<Condition> ends = new ArrayList<>();
        if (range.low() instanceof Value.Num low) {
            ends.add(Condition.of(name + " >= ?", end(low, Math::nextDown)));
        }
        if (range.high() instanceof Value.Num high) {
            ends.add(Condition.of(name + " <= ?", end(high, Math::nextUp)));
        }
        // The infinities read as strings, and text and blobs come after the upper one.
        List<Condition> exceptions = column.strict() && column.affinity() == SqliteColumn.Affinity.NUMBER
                ? List.of()
                : List.of(hinted(Condition.of(name + " <= -9e999")), hinted(Condition.of(name + " >= 9e999")));
        return Optional.of(new Pushdown.Split(List.of(between(ends)), exceptions));
    }

    /** Any other number is rounded outwards, since the double next to it may read as that very number. */
    private static Object end(Value.Num number, DoubleUnaryOperator outwards) {
        if (isSmallInt(number)) {
            return number.value().longValue();
        }
        return outwards.applyAsDouble(number.value().doubleValue());
    }

    private static boolean isSmallInt(Value.Num number) {
        return number.isInt() && number.value().toBigInteger().bitLength() < SqliteColumn.DOUBLE_BITS;
    }

    private Pushdown.Split strings(SqliteColumn column, Pushdown.Range range) {
        String name = bytewise.apply(column);
        String low = range.low() instanceof Value.Str text ? text.value() : "";
        String high = range.high() instanceof Value.Str text ? text.value() : null;
        List<SqliteTimes.Span> spans = column.meaning() == SqliteColumn.Meaning.TIME
                ? SqliteTimes.spans(low, high, seeks)
                : List.of(new SqliteTimes.Span(low, high));
        List<Condition> inside = new ArrayList<>();
        for (SqliteTimes.Span span : spans) {
            String last = span.high();
            inside.add(between(List.of(
                    Condition.of(name + " >= ?", unconverted(span.low(), SqliteComparisons::justBelow)),
                    last == null
                            ? Condition.of(name + " < x''")
                            : Condition.of(name + " <= ?", unconverted(last, text -> text + " !")))));
        }
        boolean isText = column.affinity() == SqliteColumn.Affinity.TEXT;
        List<Condition> exceptions = new ArrayList<>();
        if (!isText) {
            exceptions.add(hinted(Condition.of(name + " < ''")));
        }
        if (!isText || !column.strict()) {
            exceptions.add(hinted(Condition.of(name + " >= x''")));
        }
        return new Pushdown.Split(inside, exceptions);
    }

    /** A column such as a DATE would turn "2024" into a number before comparing, so a string next to it stands in. */
    private static String unconverted(String end, UnaryOperator<String> outwards) {
        return SqliteColumn.looksLikeNumber(end) ? outwards.apply(end) : end;
    }

    private static String justBelow(String ascii) {
        int last = ascii.length() - 1;
        return ascii.substring(0, last) + (char) (ascii.charAt(last) - 1) + "~";
    }

    private Condition between(List<Condition> ends) {
        return Condition.all(ends.stream().map(this::hinted).toList());
    }

    /** Without statistics, SQLite expects a quarter of the rows on either side of any value. */
    private Condition hinted(Condition comparison) {
        return seeks ? comparison.within("likelihood(", ", 0.001)") : comparison;
    }
}
