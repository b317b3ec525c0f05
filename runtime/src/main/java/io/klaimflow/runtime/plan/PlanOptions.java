package io.klaimflow.runtime.plan;

import io.klaimflow.runtime.model.Guarantee;

/**
 * The flags that shape a plan.
 *
 * @param fuse whether neighbouring actions on one site share a stage
 * @param checkpoint the most tuples that one progress update covers, or {@link #WHOLE_BATCH}
 */
public record PlanOptions(boolean fuse, Guarantee guarantee, int checkpoint, int lanes) {
    public static final int WHOLE_BATCH = Integer.MAX_VALUE;
    public static final PlanOptions DEFAULT = new PlanOptions(true, Guarantee.EXACTLY_ONCE, WHOLE_BATCH, 1);
}
