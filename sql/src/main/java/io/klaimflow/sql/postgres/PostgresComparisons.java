package io.klaimflow.sql.postgres;

import io.klaimflow.lang.value.Value;
import io.klaimflow.sql.usertable.Condition;
import io.klaimflow.sql.usertable.Pushdown;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Comparisons in PostgreSQL. A range has both ends wherever its type has a least and a greatest value, because until a table is
 * analyzed the planner expects a third of its rows on one side of a value, and few between two.
 *
 * @param keys the jsonb array {@code seek.keys}, to which the values of equalities are added
 * @param infiniteNumerics whether the server's {@code numeric} has infinities
 */
record PostgresComparisons(List<Value> keys, boolean infiniteNumerics) implements Pushdown.Comparisons<PostgresColumn> {
    private static final BigDecimal LEAST_LONG = BigDecimal.valueOf(Long.MIN_VALUE);
    private static final BigDecimal GREATEST_LONG = BigDecimal.valueOf(Long.MAX_VALUE);
    private static final String NO_NUMBERS = " IN ('NaN', 'Infinity', '-Infinity')";

    @Override
    public Optional<Condition> equalTo(PostgresColumn column, Value value) {
        return Optional.of(
                isFloat(column) && value instanceof Value.Num
                        ? floats(column, new Pushdown.Range(value, value))
                        : has(column, value));
    }

    @Override
    public Optional<Condition> otherThan(PostgresColumn column, Value value) {
        return column.search(value) == PostgresColumn.Search.TYPED
                ? Optional.of(has(column, value).within("(", " IS NOT TRUE)"))
                : Optional.empty();
    }

    private Condition has(PostgresColumn column, Value value) {
        keys.add(value);
        return Condition.of("(" + column.has(column.search(value), "(seek.keys -> " + (keys.size() - 1) + ")") + ")");
    }

    @Override
    public Optional<Pushdown.Split> compare(PostgresColumn column, Pushdown.Range range) {
        return range.isNumeric() ? numbers(column, range) : strings(column, range);
    }

    @Override
    public Duration greatestOffset(PostgresColumn column) {
        return column.isTime() ? Duration.ZERO : Pushdown.Comparisons.super.greatestOffset(column);
    }

    private Optional<Pushdown.Split> numbers(PostgresColumn column, Pushdown.Range range) {
        String name = "t." + column.sql();
        if (column.family() == PostgresColumn.Family.INTEGER) {
            return split(between(
                    name,
                    "bigint",
                    end(range.low(), low -> whole(low, RoundingMode.CEILING), LEAST_LONG.toString()),
                    end(range.high(), high -> whole(high, RoundingMode.FLOOR), GREATEST_LONG.toString())));
        } else if (column.family() == PostgresColumn.Family.NUMERIC) {
            return split(
                    between(
                            name,
                            "numeric",
                            end(range.low(), BigDecimal::toString, infiniteNumerics ? "-Infinity" : "-1e131071"),
                            end(range.high(), BigDecimal::toString, "NaN")),
                    name + (infiniteNumerics ? NO_NUMBERS : " = 'NaN'"));
        }
        return isFloat(column) ? split(floats(column, range), name + NO_NUMBERS) : Optional.empty();
    }

    private static boolean isFloat(PostgresColumn column) {
        return column.type().equals("real") || column.type().equals("double precision");
    }

    /** The ends are rounded outwards, since a float reads as its shortest decimal and not as its exact value. */
    private static Condition floats(PostgresColumn column, Pushdown.Range range) {
        boolean single = column.type().equals("real");
        Function<BigDecimal, String> below = number ->
                Double.toString(single ? Math.nextDown(number.floatValue()) : Math.nextDown(number.doubleValue()));
        Function<BigDecimal, String> above = number ->
                Double.toString(single ? Math.nextUp(number.floatValue()) : Math.nextUp(number.doubleValue()));
        return between(
                "t." + column.sql(),
                "float8",
                end(range.low(), below, "-Infinity"),
                end(range.high(), above, "Infinity"));
    }

    private static String whole(BigDecimal number, RoundingMode inwards) {
        return number.max(LEAST_LONG).min(GREATEST_LONG).setScale(0, inwards).toString();
    }

    private static String end(@Nullable Value value, Function<BigDecimal, String> spelling, String open) {
        return value instanceof Value.Num number ? spelling.apply(number.value()) : open;
    }

    private static Condition between(String name, String type, String low, String high) {
        return Condition.of("(" + name + " >= ?::" + type + " AND " + name + " <= ?::" + type + ")", low, high);
    }

    private static Optional<Pushdown.Split> strings(PostgresColumn column, Pushdown.Range range) {
        String name = "t." + column.sql();
        String low = range.low() instanceof Value.Str text ? text.value() : "";
        String high = range.high() instanceof Value.Str text ? text.value() : null;
        return switch (column.family()) {
            case TEXT, PADDED_TEXT, ENUM, UUID -> split(texts(column, low, high));
            case DATE, TIMESTAMP, INSTANT -> {
                PostgresTimes times =
                        column.family() == PostgresColumn.Family.DATE ? PostgresTimes.DAYS : PostgresTimes.SECONDS;
                // The years that are not spelled with four digits alone, and the infinities, do not read in their
                // order.
                yield split(
                        Condition.of(
                                "(" + name + " >= ?::" + column.type() + " AND " + name + " < ?::" + column.type()
                                        + ")",
                                times.firstFrom(low),
                                times.firstAfter(high)),
                        "(" + name + " >= '-infinity' AND " + name + " < '0001-01-01')",
                        "(" + name + " >= '10000-01-01' AND " + name + " <= 'infinity')");
            }
            default -> Optional.empty();
        };
    }

    /** An index serves only the very collation that it has, so the column's own is asked too if it gives the same answer. */
    private static Condition texts(PostgresColumn column, String low, @Nullable String high) {
        String text = "t." + column.sql() + "::text";
        List<String> names = new ArrayList<>(List.of(text + " COLLATE \"C\""));
        if (column.ordersByCodePoint(low) && (high == null || column.ordersByCodePoint(high))) {
            names.add(text);
        }
        return Condition.all(names.stream()
                .map(name -> high == null ? Condition.of(name + " >= ?::text", low) : between(name, "text", low, high))
                .toList());
    }

    private static Optional<Pushdown.Split> split(Condition inside, String... exceptions) {
        return Optional.of(new Pushdown.Split(
                List.of(inside), Stream.of(exceptions).map(Condition::of).toList()));
    }
}
