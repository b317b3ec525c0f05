package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Value;
import org.jspecify.annotations.Nullable;

/** The closure that is derived from a {@link Term}. */
@FunctionalInterface
public interface Evaluator {
    /**
     * Gives the value, and leaves the frame as it is.
     *
     * @param frame the instance's bindings, by slot
     * @throws io.klaimflow.lang.value.Failure for a wrong type, a value over a limit and the like
     */
    Value evaluate(@Nullable Value[] frame, EvaluationContext ambient);
}
