package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Shape;
import java.util.List;
import java.util.Set;

/**
 * A compiled template.
 *
 * @param actuals the expressions of the actual fields, in order
 * @param reads the slots that those expressions read
 */
public record Template(Shape shape, List<Expression> actuals, List<Formal> formals, Set<Integer> reads) {
    /** {@code !name} at index {@code field} of the template. */
    public record Formal(String name, int field, int slot) {}
}
