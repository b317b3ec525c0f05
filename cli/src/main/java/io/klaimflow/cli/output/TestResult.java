package io.klaimflow.cli.output;

import org.jspecify.annotations.Nullable;

/** @param report null if the test has passed */
public record TestResult(
        String file,
        String name,
        int line,
        long millis,
        @Nullable String report) {
    public boolean failed() {
        return report != null;
    }
}
