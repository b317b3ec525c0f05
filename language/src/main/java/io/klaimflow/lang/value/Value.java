package io.klaimflow.lang.value;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** An immutable JSON value. Equal values are {@code equals}, however they were spelled. A tuple is a list of them. */
public sealed interface Value {
    Value NULL = new Null();

    /** A cheap lower bound of the bytes in this value's JSON. */
    long weight();

    record Null() implements Value {
        @Override
        public long weight() {
            return 4;
        }
    }

    record Bool(boolean value) implements Value {
        @Override
        public long weight() {
            return 4;
        }
    }

    record Num(BigDecimal value) implements Value {
        public static Num of(long value) {
            return new Num(BigDecimal.valueOf(value));
        }

        public boolean isInt() {
            return value.scale() <= 0;
        }

        @Override
        public long weight() {
            return value.precision();
        }
    }

    record Str(String value) implements Value {
        @Override
        public long weight() {
            return value.length() + 2L;
        }
    }

    record Seq(List<Value> items) implements Value {
        public static Seq of(List<Value> items) {
            return new Seq(items);
        }

        @Override
        public long weight() {
            return items.stream().mapToLong(Value::weight).sum();
        }
    }

    record Obj(SortedMap<String, Value> fields) implements Value {
        public static Obj of(Map<String, Value> fields) {
            return new Obj(new TreeMap<>(fields));
        }

        @Override
        public long weight() {
            return fields.values().stream().mapToLong(Value::weight).sum();
        }
    }
}
