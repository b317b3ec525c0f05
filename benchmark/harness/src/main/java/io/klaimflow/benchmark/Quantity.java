package io.klaimflow.benchmark;

import java.util.Locale;

/** What a trial can measure: the columns of the report. */
enum Quantity {
    WHOLE("Whole process", "%.3f s"),
    STARTED("Once started", "%.3f s"),
    RATE("Rate once started", "%,.0f/s"),
    P50("p50", "%.1f ms"),
    P99("p99", "%.1f ms"),
    IDLE("Idle", "%.2f%% of a core"),
    TRIPS("Round trips for 1,000", "%,.1f");

    final String heading;
    private final String format;

    Quantity(String heading, String format) {
        this.heading = heading;
        this.format = format;
    }

    String show(double value) {
        return String.format(Locale.ROOT, format, value);
    }

    double better(double one, double other) {
        return this == RATE ? Math.max(one, other) : Math.min(one, other);
    }
}
