package io.klaimflow.sql.usertable;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Instants;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns bounds into SQL that keeps every row for which the language finds them true, or fails on one of them. The result is a
 * list of alternatives without an OR between a range and its exceptions, so that an index can serve each by itself.
 */
public final class Pushdown<C extends TableDefinition.Column> {
    /** Alternatives multiply, and later bounds are left to Java once there are this many. */
    private static final int MAX_ALTERNATIVES = 64;

    /** Keeps a query within the databases' limits on parameters and depth. */
    private static final int MAX_BOUNDS = 32;

    private static final int LAST_YEAR = 9999;

    /** How one database compares a column of the row {@code t}. Each condition may keep more rows than it must. */
    public interface Comparisons<C extends TableDefinition.Column> {
        Optional<Condition> equalTo(C column, Value value);

        default Condition isNull(C column) {
            return Condition.of("t." + column.sql() + " IS NULL");
        }

        /** It is not asked about null. */
        Optional<Condition> otherThan(C column, Value value);

        Optional<Split> compare(C column, Range range);

        /** How far from UTC a time with a zone in this column can be spelled. */
        default Duration greatestOffset(C column) {
            return Duration.ofSeconds(ZoneOffset.MAX.getTotalSeconds());
        }
    }

    /** Two numbers or two strings, both included. One end may be open. */
    public record Range(@Nullable Value low, @Nullable Value high) {
        public boolean isNumeric() {
            return low instanceof Value.Num || high instanceof Value.Num;
        }

        private Range narrowedBy(Bound bound) {
            Comparator<Value> order = (left, right) -> left instanceof Value.Num number
                    ? number.value().compareTo(((Value.Num) right).value())
                    : Values.CODE_POINT_ORDER.compare(((Value.Str) left).value(), ((Value.Str) right).value());
            Value end = bound.value();
            return bound.relation() == Bound.Relation.AT_LEAST
                    ? new Range(low == null || order.compare(end, low) > 0 ? end : low, high)
                    : new Range(low, high == null || order.compare(end, high) < 0 ? end : high);
        }
    }

    /**
     * Alternatives that together find a range's rows.
     *
     * @param inside the values that SQL orders as the language does, and that are in the range
     * @param exceptions all others but NULL, whatever the range: those that fail the comparison, or that SQL puts elsewhere
     */
    public record Split(List<Condition> inside, List<Condition> exceptions) {
        private int size() {
            return inside.size() + exceptions.size();
        }
    }

    /** @param ranged the column that the condition keeps to a range, if it does */
    public record Term<C>(Condition condition, @Nullable C ranged) {}

    /** The rows for which all the terms hold. */
    public record Alternative<C>(List<Term<C>> terms) {
        private Alternative<C> and(Term<C> term) {
            return new Alternative<>(
                    Stream.concat(terms.stream(), Stream.of(term)).toList());
        }

        public List<C> ranged() {
            return terms.stream().map(Term::ranged).filter(Objects::nonNull).toList();
        }

        public Condition condition() {
            return Condition.all(terms.stream().map(Term::condition).toList());
        }
    }

    private final Comparisons<C> comparisons;

    /** The rows that are kept whatever the later bounds say. */
    private final List<Alternative<C>> settled = new ArrayList<>();

    /** The rows that go on to the next bound. */
    private List<Alternative<C>> open = List.of(new Alternative<>(List.of()));

    private final Set<C> notNull = new HashSet<>();

    /** Whether the column was compared with numbers. Its exceptions are settled from then on. */
    private final Map<C, Boolean> compared = new HashMap<>();

    private Pushdown(Comparisons<C> comparisons) {
        this.comparisons = comparisons;
    }

    public static <C extends TableDefinition.Column> List<Alternative<C>> alternatives(
            List<C> fields, List<Bound> bounds, Comparisons<C> comparisons) {
        Pushdown<C> pushdown = new Pushdown<>(comparisons);
        pushdown.addAll(fields, bounds.subList(0, Math.min(bounds.size(), MAX_BOUNDS)));
        return Stream.concat(pushdown.settled.stream(), pushdown.open.stream()).toList();
    }

    public static <C> Condition any(List<Alternative<C>> alternatives) {
        return Condition.any(alternatives.stream().map(Alternative::condition).toList());
    }

    private void addAll(List<C> fields, List<Bound> bounds) {
        int next = 0;
        while (next < bounds.size()) {
            Bound first = bounds.get(next);
            C column = fields.get(first.field());
            if (!orders(first)) {
                addEquality(column, first);
                next++;
                continue;
            }
            if (!(first.value() instanceof Value.Num || first.value() instanceof Value.Str)) {
                return;
            }
            Range range = new Range(null, null);
            while (next < bounds.size() && sharesRange(first, bounds.get(next))) {
                range = range.narrowedBy(bySpelling(bounds.get(next++), comparisons.greatestOffset(column)));
            }
            if (!addRange(column, range)) {
                return;
            }
        }
    }

    /** The language compares two times with a zone as instants, and SQL as text. So such a bound is widened by all the spellings of its instant. */
    private static Bound bySpelling(Bound bound, Duration offset) {
        Instant instant = bound.value() instanceof Value.Str text ? Instants.parse(text.value()) : null;
        if (instant == null) {
            return bound;
        }
        String own = ((Value.Str) bound.value()).value();
        boolean isLow = bound.relation() == Bound.Relation.AT_LEAST;
        LocalDateTime farthest =
                LocalDateTime.ofInstant(isLow ? instant.minus(offset) : instant.plus(offset), ZoneOffset.UTC);
        // A text may leave its seconds out. A column that has only UTC is one of times, which never do.
        String prefix = offset.isZero()
                ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(farthest.truncatedTo(ChronoUnit.SECONDS))
                : farthest.truncatedTo(ChronoUnit.MINUTES).toString();
        // Whatever follows it comes before a tilde.
        String end = isLow ? prefix : farthest.getYear() > LAST_YEAR ? "~" : prefix + "~";
        return new Bound(bound.field(), bound.relation(), new Value.Str(end.compareTo(own) < 0 == isLow ? end : own));
    }

    private static boolean orders(Bound bound) {
        return bound.relation() == Bound.Relation.AT_MOST || bound.relation() == Bound.Relation.AT_LEAST;
    }

    private static boolean sharesRange(Bound first, Bound other) {
        return orders(other)
                && other.field() == first.field()
                && Values.typeName(other.value()).equals(Values.typeName(first.value()));
    }

    private void addEquality(C column, Bound bound) {
        boolean equal = bound.relation() == Bound.Relation.EQUAL;
        boolean withNull = bound.value() instanceof Value.Null;
        Optional<Condition> condition = equal
                ? comparisons.equalTo(column, bound.value())
                : withNull
                        ? Optional.of(Condition.of("t." + column.sql() + " IS NOT NULL"))
                        : comparisons.otherThan(column, bound.value());
        condition.ifPresent(holds -> open = narrowed(List.of(holds), null));
        if (equal != withNull) {
            notNull.add(column);
        }
    }

    /** Says whether it could. If not, any row may fail here, and so no later bound can rule one out. */
    private boolean addRange(C column, Range range) {
        Split split = comparisons.compare(column, range).orElse(null);
        if (split == null || settled.size() + open.size() * split.size() > MAX_ALTERNATIVES) {
            return false;
        }
        if (notNull.add(column) && column.nullable()) {
            settled.addAll(narrowed(List.of(comparisons.isNull(column)), column));
        }
        if (!Boolean.valueOf(range.isNumeric()).equals(compared.put(column, range.isNumeric()))) {
            settled.addAll(narrowed(split.exceptions(), column));
        }
        open = narrowed(split.inside(), column);
        return true;
    }

    private List<Alternative<C>> narrowed(List<Condition> choices, @Nullable C ranged) {
        return open.stream()
                .flatMap(alternative -> choices.stream().map(choice -> alternative.and(new Term<>(choice, ranged))))
                .toList();
    }
}
