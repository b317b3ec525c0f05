package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Shape;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A compiled template.
 *
 * @param actuals the expressions of the actual fields, in order
 */
public record Template(
        Shape shape,
        List<Expression> actuals,
        List<Formal> formals,
        @Nullable Condition where) {
    public Template where(Condition condition) {
        return new Template(shape, actuals, formals, condition);
    }

    /** {@code !name} at index {@code field} of the template. */
    public record Formal(String name, int field, int slot) {}
}
