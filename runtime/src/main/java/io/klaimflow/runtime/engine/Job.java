package io.klaimflow.runtime.engine;

import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;

/**
 * A run as its engine sees it. No method here, on a {@link Feeder} or on a {@link Worker} throws: what is fatal is
 * reported to the run, which then closes the engine.
 */
public interface Job {
    Plan plan();

    /** A new feeder, which knows of no batch in flight. */
    Feeder feeder(Flow flow, int lane);

    /** @param stage an index in the flow's stages, from 1 */
    Worker worker(Flow flow, int stage, int lane);

    /** Stops the run because the engine cannot go on. */
    void abort(Throwable cause);
}
