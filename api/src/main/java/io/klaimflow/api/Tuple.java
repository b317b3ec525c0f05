package io.klaimflow.api;

import io.klaimflow.api.internal.PlainValues;
import io.klaimflow.lang.value.Json;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An immutable tuple of plain Java values. A field is a {@link String}, a {@link BigDecimal}, a {@link Boolean}, {@code null},
 * a {@link List} of such values, or a {@link Map} from strings to them. Numbers have no trailing zeros after the point, so
 * tuples that are equal in a program are equal here.
 */
public final class Tuple {
    private final List<@Nullable Object> fields;

    private Tuple(List<@Nullable Object> fields) {
        this.fields = fields;
    }

    /**
     * Copies the fields. Any {@link Number} that is finite becomes a {@link BigDecimal}.
     *
     * @throws IllegalArgumentException if there is no field, or one is of another type or over the language's limits
     */
    public static Tuple of(@Nullable Object @Nullable ... fields) {
        // Java passes a lone null as the array itself.
        return from(fields == null ? Collections.singletonList(null) : Arrays.asList(fields));
    }

    /** Like {@link #of}, with one field for each element. */
    public static Tuple from(List<? extends @Nullable Object> fields) {
        return new Tuple(PlainValues.plain(PlainValues.tuple(fields)));
    }

    /** The fields, which cannot be changed at any depth. */
    public List<@Nullable Object> fields() {
        return fields;
    }

    public int size() {
        return fields.size();
    }

    /** The field at an index from 0. */
    public @Nullable Object get(int index) {
        return fields.get(index);
    }

    /** The field as a string. Like the other typed getters, it throws a {@link ClassCastException} if the field is anything else, {@code null} included. */
    public String string(int index) {
        return field(index, String.class);
    }

    public BigDecimal number(int index) {
        return field(index, BigDecimal.class);
    }

    public boolean bool(int index) {
        return field(index, Boolean.class);
    }

    @SuppressWarnings("unchecked")
    public List<@Nullable Object> list(int index) {
        return field(index, List.class);
    }

    @SuppressWarnings("unchecked")
    public Map<String, @Nullable Object> object(int index) {
        return field(index, Map.class);
    }

    private <T> T field(int index, Class<T> type) {
        Object field = fields.get(index);
        if (!type.isInstance(field)) {
            throw new ClassCastException("field " + index + " is "
                    + Json.excerpt(PlainValues.tuple(fields).get(index)) + ", not a " + type.getSimpleName());
        }
        return type.cast(field);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Tuple that && fields.equals(that.fields);
    }

    @Override
    public int hashCode() {
        return fields.hashCode();
    }

    /** The tuple as a JSON array. */
    @Override
    public String toString() {
        return Json.writeTuple(PlainValues.tuple(fields));
    }
}
