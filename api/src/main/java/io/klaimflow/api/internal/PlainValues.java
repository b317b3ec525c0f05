package io.klaimflow.api.internal;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Converts between the language's values and plain Java ones. */
public final class PlainValues {
    private PlainValues() {}

    /** @throws IllegalArgumentException if the fields are no tuple of the language */
    public static List<Value> tuple(List<? extends @Nullable Object> fields) {
        try {
            List<Value> tuple = values(fields, 1);
            Limits.checkTuple(tuple);
            return tuple;
        } catch (Failure e) {
            throw new IllegalArgumentException(e.reason(), e);
        }
    }

    public static List<@Nullable Object> plain(List<Value> values) {
        List<@Nullable Object> plain = new ArrayList<>(values.size());
        values.forEach(value -> plain.add(plain(value)));
        return Collections.unmodifiableList(plain);
    }

    /** @param plain has been a field of a tuple */
    public static String json(@Nullable Object plain) {
        return Json.write(value(plain, 1));
    }

    private static @Nullable Object plain(Value value) {
        if (value instanceof Value.Str text) {
            return text.value();
        } else if (value instanceof Value.Num number) {
            return number.value();
        } else if (value instanceof Value.Bool bool) {
            return bool.value();
        } else if (value instanceof Value.Seq list) {
            return plain(list.items());
        } else if (value instanceof Value.Obj object) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            object.fields().forEach((key, field) -> fields.put(key, plain(field)));
            return Collections.unmodifiableMap(fields);
        }
        return null;
    }

    private static List<Value> values(List<? extends @Nullable Object> items, int depth) {
        return items.stream().map(item -> value(item, depth)).toList();
    }

    private static Value value(@Nullable Object plain, int depth) {
        // On the way down, since a list may hold itself.
        if (depth > Limits.MAX_DEPTH) {
            throw new Failure("lists and maps are nested deeper than the limit of " + Limits.MAX_DEPTH);
        }
        if (plain == null) {
            return Value.NULL;
        } else if (plain instanceof String text) {
            return new Value.Str(Values.storable(text));
        } else if (plain instanceof Boolean bool) {
            return Value.Bool.of(bool);
        } else if (plain instanceof Number number) {
            return number(number);
        } else if (plain instanceof List<?> list) {
            return Value.Seq.of(values(list, depth + 1));
        } else if (plain instanceof Map<?, ?> map) {
            Map<String, Value> fields = new HashMap<>();
            map.forEach((key, field) -> fields.put(key(key), value(field, depth + 1)));
            return Value.Obj.of(fields);
        }
        throw new Failure("a field is a String, Number, Boolean, null, List or Map, not a "
                + plain.getClass().getTypeName());
    }

    private static Value number(Number number) {
        try {
            return new Value.Num(number instanceof BigDecimal exact ? exact : new BigDecimal(number.toString()));
        } catch (NumberFormatException e) {
            throw new Failure(number + " is not a finite number");
        }
    }

    private static String key(@Nullable Object key) {
        if (key instanceof String text) {
            return Values.storable(text);
        }
        throw new Failure("the keys of a map must be strings");
    }
}
