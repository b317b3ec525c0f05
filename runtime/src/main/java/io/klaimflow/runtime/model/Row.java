package io.klaimflow.runtime.model;

import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stored parts of a state, by their place. */
record Row(List<Value> parts) {
    static Value of(Value... parts) {
        return Value.Seq.of(List.of(parts));
    }

    /** Null for a JSON null. */
    static @Nullable Row in(Value value) {
        return value instanceof Value.Seq list ? new Row(list.items()) : null;
    }

    static List<Value> concat(List<Value> head, List<Value> tail) {
        return Stream.concat(head.stream(), tail.stream()).toList();
    }

    Value get(int index) {
        return parts.get(index);
    }

    String text(int index) {
        return ((Value.Str) get(index)).value();
    }

    long number(int index) {
        return ((Value.Num) get(index)).value().longValueExact();
    }

    int count(int index) {
        return Math.toIntExact(number(index));
    }

    boolean flag(int index) {
        return ((Value.Bool) get(index)).value();
    }

    List<Value> from(int index) {
        return parts.subList(index, parts.size());
    }
}
