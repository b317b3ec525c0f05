package io.klaimflow.api;

import io.klaimflow.api.internal.Patterns;
import io.klaimflow.api.internal.PlainValues;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Says which tuples are wanted: {@code Template.of(id, "paid", Formal.INT)} is the language's {@code (id, "paid", !n:int)}. A
 * tuple matches if it has as many fields, and each equals the value or has the type in its place. A value is never read as
 * anything else, so the string {@code "_"} matches only itself.
 */
public final class Template {
    private final List<@Nullable Object> fields;

    private Template(List<@Nullable Object> fields) {
        this.fields = fields;
    }

    /**
     * Copies the fields. Each is a {@link Formal}, or a value that a {@link Tuple} can hold.
     *
     * @throws IllegalArgumentException if there is no field, or one is neither
     */
    public static Template of(@Nullable Object @Nullable ... fields) {
        // Java passes a lone null as the array itself.
        return from(fields == null ? Collections.singletonList(null) : Arrays.asList(fields));
    }

    /** Like {@link #of}, with one field for each element. */
    public static Template from(List<? extends @Nullable Object> fields) {
        return new Template(Patterns.fields(Patterns.of(fields)));
    }

    /** The formals and values, which cannot be changed at any depth. */
    public List<@Nullable Object> fields() {
        return fields;
    }

    /** Whether an action with this template could find the tuple. */
    public boolean matches(Tuple tuple) {
        return Patterns.of(fields).matches(PlainValues.tuple(tuple.fields()));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Template that && fields.equals(that.fields);
    }

    @Override
    public int hashCode() {
        return fields.hashCode();
    }

    /** For people, as in {@code ("A-17", INT)}. */
    @Override
    public String toString() {
        return fields.stream()
                .map(field -> field instanceof Formal formal ? formal.name() : PlainValues.json(field))
                .collect(Collectors.joining(", ", "(", ")"));
    }
}
