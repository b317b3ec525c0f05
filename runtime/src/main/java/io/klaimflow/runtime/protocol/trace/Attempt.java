package io.klaimflow.runtime.protocol.trace;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Stage;
import java.util.List;
import java.util.Locale;

/**
 * What one stage did with one batch, for {@code --trace}.
 *
 * @param txid of the batch
 * @param tuples the stage's own. After a failed one come no more.
 * @param progressTxid of the stage's progress row, after the attempt
 * @param progressDone likewise
 */
public record Attempt(
        Flow flow,
        Stage stage,
        int lane,
        long txid,
        Outcome outcome,
        List<Tuple> tuples,
        long progressTxid,
        int progressDone) {

    public enum Outcome {
        DONE,
        /** An earlier attempt had done it. */
        SKIPPED,
        FAILED,
        /** Of a tuple: it was handled, but the failure undid its checkpoint. */
        UNDONE;

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** @param bindings the instance's visible ones as it entered the stage, or just after a source's match */
    public record Tuple(Value.Obj bindings, Outcome outcome) {}
}
