package io.klaimflow.runtime.activity;

import java.util.concurrent.TimeUnit;

/** Picks the ordinary attempts of one stage that are kept: all while they are few, and else one a second. */
public final class AttemptSampler {
    private static final long SPACING_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long BURST_NANOS = 5 * SPACING_NANOS;

    private long paidUntilNanos = System.nanoTime();

    public boolean picks() {
        long now = System.nanoTime();
        long debt = Math.max(0, paidUntilNanos - now);
        if (debt >= BURST_NANOS) {
            return false;
        }
        paidUntilNanos = now + debt + SPACING_NANOS;
        return true;
    }
}
