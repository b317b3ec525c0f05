package io.klaimflow.runtime.protocol.call;

import java.time.Duration;

/** Spaces events out. It allows for the pauses of whoever asks, but saves up no more than that. */
final class RateLimiter {
    private static final double SLACK_MILLIS = 20;

    private final double spacingMillis;
    private double nextMillis = Double.NEGATIVE_INFINITY;

    RateLimiter(Duration spacing) {
        this.spacingMillis = spacing.toNanos() / 1e6;
    }

    /** How many events may happen now. */
    int allowance(long nowMillis) {
        if (spacingMillis == 0) {
            return Integer.MAX_VALUE;
        }
        // The upper bound matters only if the clock was set back.
        nextMillis = Math.min(Math.max(nextMillis, nowMillis - SLACK_MILLIS), nowMillis + spacingMillis);
        return nowMillis < nextMillis
                ? 0
                : (int) Math.min(Integer.MAX_VALUE, 1 + (nowMillis - nextMillis) / spacingMillis);
    }

    void spend(int events) {
        nextMillis += events * spacingMillis;
    }

    /** When the next one may. */
    long nextMillis() {
        return (long) Math.ceil(nextMillis);
    }
}
