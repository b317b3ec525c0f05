package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Value;
import java.util.List;

/** A failure, and the line of the step that it came from. */
public final class StepFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public final Failure failure;
    public final int line;

    public StepFailure(Failure failure, Step step) {
        super(null, null, false, false);
        this.failure = failure;
        this.line = step.line();
    }

    /** As a history keeps it. */
    public List<Value> lineAndReason() {
        return List.of(Value.Num.of(line), new Value.Str(Terminals.harmless(failure.reason())));
    }
}
