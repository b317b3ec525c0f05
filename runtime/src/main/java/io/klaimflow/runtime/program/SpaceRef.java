package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Template;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A space as programs name it, and how its tuples lie in a table.
 *
 * @param prefix the name of a fresh space, which stands before each of its tuples and patterns
 */
public record SpaceRef(Space space, @Nullable Value prefix) {
    public static SpaceRef of(String name) {
        return isFresh(name) ? new SpaceRef(Space.FRESH, new Value.Str(name)) : new SpaceRef(new Space(name), null);
    }

    static boolean isFresh(String name) {
        return name.startsWith("~");
    }

    /** A template's shape in that table. */
    public static Shape shapeIn(Space space, Template template) {
        return space.equals(Space.FRESH) ? template.shape().prefixed() : template.shape();
    }

    /** As a program would give it. */
    public String name() {
        return prefix instanceof Value.Str fresh ? fresh.value() : space.name();
    }

    public boolean fresh() {
        return prefix != null;
    }

    public List<Value> wrap(List<Value> tuple) {
        if (prefix == null) {
            return tuple;
        }
        List<Value> wrapped = new ArrayList<>(tuple.size() + 1);
        wrapped.add(prefix);
        wrapped.addAll(tuple);
        return wrapped;
    }

    public Pattern wrap(Pattern pattern) {
        return prefix == null ? pattern : new Pattern(pattern.shape().prefixed(), wrap(pattern.key()));
    }

    public List<Value> unwrap(List<Value> tuple) {
        return prefix == null ? tuple : tuple.subList(1, tuple.size());
    }
}
