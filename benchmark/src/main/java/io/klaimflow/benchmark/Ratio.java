package io.klaimflow.benchmark;

/** A trial held against another on the same database. */
record Ratio(Kind kind, Trial trial, Trial baseline) {
    enum Kind {
        RATE,
        TIME
    }

    double of(double seconds, double baselineSeconds) {
        return switch (kind) {
            case RATE -> (trial.items() / seconds) / (baseline.items() / baselineSeconds);
            case TIME -> seconds / baselineSeconds;
        };
    }
}
