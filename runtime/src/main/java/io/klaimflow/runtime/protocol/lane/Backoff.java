package io.klaimflow.runtime.protocol.lane;

/** Pauses that double, from a millisecond up to a cap. */
public final class Backoff {
    private final long maxMillis;
    private long nextMillis = 1;

    public Backoff(long maxMillis) {
        this.maxMillis = maxMillis;
    }

    public long nextMillis() {
        long millis = nextMillis;
        nextMillis = Math.min(2 * nextMillis, maxMillis);
        return millis;
    }

    public void reset() {
        nextMillis = 1;
    }
}
