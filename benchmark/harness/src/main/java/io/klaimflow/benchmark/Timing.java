package io.klaimflow.benchmark;

import java.util.Map;

/** Seconds in all, and without starting and stopping a process. */
record Timing(double whole, double started) {
    static Timing of(double seconds) {
        return new Timing(seconds, seconds);
    }

    Timing plus(Timing other) {
        return new Timing(whole + other.whole, started + other.started);
    }

    Map<Quantity, Double> figures(int items) {
        return Map.of(Quantity.WHOLE, whole, Quantity.STARTED, started, Quantity.RATE, items / started);
    }
}
