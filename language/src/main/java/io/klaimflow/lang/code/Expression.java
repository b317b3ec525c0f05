package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Value;
import org.jspecify.annotations.Nullable;

/** A compiled expression. */
@FunctionalInterface
public interface Expression {
    /**
     * @param frame the instance's bindings, by slot
     * @throws Failure for a wrong type, a value over a limit and the like
     */
    Value evaluate(@Nullable Value[] frame, Ambient ambient);
}
