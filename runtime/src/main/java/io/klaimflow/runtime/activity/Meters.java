package io.klaimflow.runtime.activity;

import java.util.List;

/** The names of a stage's totals. */
public final class Meters {
    public static final String TUPLES = "tuples";
    public static final String DEAD_LETTERS = "dead letters";
    public static final String FAILURES = "failures";
    public static final String REPLAYS = "replays";
    /** The time that all attempts at calling a service have taken. */
    public static final String CALL_MICROS = "call micros";

    /** The upper ends of the ranges that calls are counted in. */
    public static final List<Long> CALL_BOUNDS_MILLIS =
            List.of(5L, 10L, 25L, 50L, 100L, 250L, 500L, 1000L, 2500L, 5000L, 10_000L, 30_000L, Long.MAX_VALUE);

    private Meters() {}

    /** The attempts that took up to this bound, and longer than the one before it. */
    public static String callsUpTo(long boundMillis) {
        return "calls up to " + boundMillis;
    }
}
