package io.klaimflow.api.internal;

import io.klaimflow.runtime.RunOptions;
import java.time.Duration;

/** What the options of a run may be. */
public final class RunLimits {
    public static final int DEFAULT_BATCH = RunOptions.DEFAULT_BATCH;
    public static final int MAX_BATCH = 1_000_000;
    public static final int MAX_LANES = 64;

    /** Keeps a time far from the end of a {@code long}. */
    private static final long MAX_DAYS = 1_000_000;

    private RunLimits() {}

    public static int batch(int batch) {
        return count("batch", batch, MAX_BATCH);
    }

    public static int lanes(int lanes) {
        return count("lanes", lanes, MAX_LANES);
    }

    public static Duration span(String option, Duration span) {
        if (span.isNegative() || span.toDays() > MAX_DAYS) {
            throw new IllegalArgumentException(option + " must be from 0 to " + MAX_DAYS + " days, not " + span);
        }
        return span;
    }

    private static int count(String option, int count, int most) {
        if (count < 1 || count > most) {
            throw new IllegalArgumentException(option + " must be from 1 to " + most + ", not " + count);
        }
        return count;
    }
}
