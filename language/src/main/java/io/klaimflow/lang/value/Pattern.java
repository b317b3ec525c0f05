package io.klaimflow.lang.value;

import java.util.List;

/**
 * A template whose expressions have been evaluated.
 *
 * @param key the values of the actual fields, in order
 */
public record Pattern(Shape shape, List<Value> key) {
    public boolean matches(List<Value> tuple) {
        return key.equals(shape.keyOf(tuple));
    }
}
