package io.klaimflow.runtime.engine;

import org.jspecify.annotations.Nullable;

/** One lane of one stage after the source. One thread at a time calls it. */
public interface Worker {
    /** Does what is left of the batch at this stage. Gives the batch for the next stage, or null to fail the delivery. */
    @Nullable
    Batch process(Batch batch);
}
