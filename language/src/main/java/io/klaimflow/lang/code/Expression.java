package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Value;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A compiled expression: its resolved tree, to ask about, and the closure that was derived from it, to run. */
public record Expression(Term term, Evaluator evaluator) {
    /** See {@link Evaluator#evaluate}. */
    public Value evaluate(@Nullable Value[] frame, EvaluationContext ambient) {
        return evaluator.evaluate(frame, ambient);
    }

    /** The slots that it may read. */
    public IntStream reads() {
        return term.flatten().filter(Term.Variable.class::isInstance).mapToInt(part -> ((Term.Variable) part).slot());
    }

    /** Whether it can give another value for the same bindings. */
    public boolean varies() {
        return term.flatten().anyMatch(Term::varies);
    }
}
