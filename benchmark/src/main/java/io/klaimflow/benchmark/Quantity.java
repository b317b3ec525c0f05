package io.klaimflow.benchmark;

import java.util.Locale;

/** What a trial can measure: the columns of the report. */
enum Quantity {
    WHOLE("Whole process", "%.3f s"),
    STARTED("Once started", "%.3f s"),
    RATE("Rate once started", "%,.0f/s"),
    IDLE("Idle, of a core", "%.2f%%");

    final String heading;
    private final String format;

    Quantity(String heading, String format) {
        this.heading = heading;
        this.format = format;
    }

    String show(double value) {
        return String.format(Locale.ROOT, format, value);
    }
}
