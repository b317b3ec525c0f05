package io.klaimflow.runtime.site;

import java.time.Duration;

/**
 * How much one turn may do in one transaction.
 *
 * @param atomicTime how long an {@code atomic} block may take, or a stretch that cannot be committed in parts
 * @param atomicBytes how much memory the same may hold, and the matches of one {@code inall} or {@code readall}
 * @param roundsPerPart after this many rounds, children or calls, a turn is committed where it can be
 */
public record TurnLimits(Duration atomicTime, long atomicBytes, int roundsPerPart) {
    /** The names of the settings, which errors quote. */
    public static final String TIME = "atomic_time";

    public static final String MEMORY = "atomic_memory";

    public static final TurnLimits DEFAULT = new TurnLimits(
            Duration.ofSeconds(10), Math.max(64L << 20, Runtime.getRuntime().maxMemory() / 4), 100_000);

    public TurnLimits {
        if (atomicTime.toMillis() <= 0 || atomicBytes <= 0) {
            throw new IllegalArgumentException("a limit must be positive");
        }
    }

    public TurnLimits withTime(Duration time) {
        return new TurnLimits(time, atomicBytes, roundsPerPart);
    }

    public TurnLimits withBytes(long bytes) {
        return new TurnLimits(atomicTime, bytes, roundsPerPart);
    }
}
