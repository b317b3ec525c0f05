package io.klaimflow.runtime.model;

/** A number of things, which may have been too costly to find exactly. */
public record Count(long value, Precision precision) {
    public enum Precision {
        EXACT,
        ABOUT,
        AT_LEAST
    }

    public static Count exactly(long value) {
        return new Count(value, Precision.EXACT);
    }
}
