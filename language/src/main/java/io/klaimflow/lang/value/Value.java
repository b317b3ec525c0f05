package io.klaimflow.lang.value;

import java.math.BigDecimal;
import java.util.AbstractList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * An immutable JSON value. Equal values are {@code equals}, however they were spelled. A tuple is a list of them.
 *
 * <p>Making a value that is over one of the {@link Limits} throws a {@link Failure}.
 */
public sealed interface Value {
    Value NULL = new Null();

    /** A cheap lower bound of the bytes in this value's JSON. It is exact for ASCII that needs no escapes. */
    long weight();

    /** How many lists and objects lie inside each other here, this one included. */
    int depth();

    /** How many values and keys it consists of, itself included. */
    int parts();

    /** About the bytes of memory that a value takes, and that writing it out takes. */
    static long footprint(Value value) {
        return 3 * value.weight() + 64L * value.parts();
    }

    /** A value that holds no others. */
    sealed interface Scalar extends Value {
        @Override
        default int parts() {
            return 1;
        }

        @Override
        default int depth() {
            return 0;
        }
    }

    record Null() implements Scalar {
        @Override
        public long weight() {
            return 4;
        }
    }

    record Bool(boolean value) implements Scalar {
        private static final Bool TRUE = new Bool(true);
        private static final Bool FALSE = new Bool(false);

        public static Bool of(boolean value) {
            return value ? TRUE : FALSE;
        }

        @Override
        public long weight() {
            return value ? 4 : 5;
        }
    }

    /** An exact decimal. Its value has scale 0 if it is whole, and no trailing zeros if it is not. */
    record Num(BigDecimal value) implements Scalar {
        public Num {
            value = Decimals.normalise(value);
        }

        public static Num of(long value) {
            return new Num(BigDecimal.valueOf(value));
        }

        /** Reads what the caller knows to be digits, with an optional sign, fraction and exponent. */
        public static Num parse(String text) {
            return new Num(Decimals.parse(text));
        }

        public boolean isInt() {
            return value.scale() == 0;
        }

        @Override
        public long weight() {
            return Decimals.digits(value) + (value.signum() < 0 ? 1 : 0) + (isInt() ? 0 : 1);
        }
    }

    record Str(String value) implements Scalar {
        public Str {
            Limits.checkString(value);
        }

        @Override
        public long weight() {
            return value.length() + 2L;
        }
    }

    /** A list or an object. It knows its weight and depth, so that one that shares its parts is measured in one step. */
    abstract sealed class Container implements Value {
        private final int weight;
        private final int depth;
        private final int parts;
        private int surplus = -1;

        private Container(long weight, int depth, int parts) {
            Limits.checkSize(weight);
            Limits.checkDepth(depth);
            this.weight = (int) weight;
            this.depth = depth;
            this.parts = parts;
        }

        abstract long countSurplus();

        /** The bytes that escapes and UTF-8 add to the weight. Only values near the limit are asked. */
        final int surplus() {
            surplus = surplus < 0 ? (int) countSurplus() : surplus;
            return surplus;
        }

        final void checkExactSize() {
            if (Limits.mayBeTooLarge(weight)) {
                Limits.checkSize((long) weight + surplus());
            }
        }

        @Override
        public final long weight() {
            return weight;
        }

        @Override
        public final int depth() {
            return depth;
        }

        @Override
        public final int parts() {
            return parts;
        }

        @Override
        public final String toString() {
            return Json.write(this);
        }
    }

    final class Seq extends Container {
        private final List<Value> items;

        private Seq(List<Value> items, long weight, int depth, int parts) {
            super(weight, depth, parts);
            this.items = items;
            checkExactSize();
        }

        public static Seq of(List<Value> items) {
            long weight = 1L + Math.max(1, items.size());
            int deepest = 0;
            int parts = 1;
            for (Value item : items) {
                parts += item.parts();
                weight += item.weight();
                deepest = Math.max(deepest, item.depth());
            }
            return new Seq(List.copyOf(items), weight, deepest + 1, parts);
        }

        /** The {@code count} numbers that go up from {@code first} in steps of one. They take no room until they are used. */
        public static Seq range(BigDecimal first, int count) {
            List<Value> items = new AbstractList<>() {
                @Override
                public Value get(int index) {
                    return new Num(first.add(BigDecimal.valueOf(Objects.checkIndex(index, count))));
                }

                @Override
                public int size() {
                    return count;
                }
            };
            long weight = 1L + Math.max(1, count);
            for (int i = 0; i < count; i++) {
                weight += items.get(i).weight();
                Limits.checkSize(weight);
            }
            return new Seq(items, weight, 1, count + 1);
        }

        @Override
        long countSurplus() {
            return JsonWriter.surplusBytes(items);
        }

        public List<Value> items() {
            return items;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other
                    || (other instanceof Seq that && weight() == that.weight() && items.equals(that.items));
        }

        @Override
        public int hashCode() {
            return items.hashCode();
        }
    }

    final class Obj extends Container {
        /** A tuple can hold millions of these, each of which would take 72 bytes. */
        private static final Obj EMPTY = new Obj(Map.of(), 2, 1, 1);

        private final SortedMap<String, Value> fields = new TreeMap<>(Values.CODE_POINT_ORDER);

        private Obj(Map<String, Value> fields, long weight, int depth, int parts) {
            super(weight, depth, parts);
            this.fields.putAll(fields);
            checkExactSize();
        }

        @Override
        long countSurplus() {
            return JsonWriter.surplusBytes(fields.values())
                    + fields.keySet().stream()
                            .mapToLong(JsonWriter::surplusBytes)
                            .sum();
        }

        public static Obj of(Map<String, Value> fields) {
            if (fields.isEmpty()) {
                return EMPTY;
            }
            long weight = 1L + fields.size();
            int deepest = 0;
            int parts = 1;
            for (Map.Entry<String, Value> field : fields.entrySet()) {
                parts += 1 + field.getValue().parts();
                weight += field.getKey().length() + 3L + field.getValue().weight();
                deepest = Math.max(deepest, field.getValue().depth());
            }
            return new Obj(fields, weight, deepest + 1, parts);
        }

        /** In the code point order of their keys. */
        public SortedMap<String, Value> fields() {
            return Collections.unmodifiableSortedMap(fields);
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return this == other
                    || (other instanceof Obj that && weight() == that.weight() && fields.equals(that.fields));
        }

        @Override
        public int hashCode() {
            return fields.hashCode();
        }
    }
}
