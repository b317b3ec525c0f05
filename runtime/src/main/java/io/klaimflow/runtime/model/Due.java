package io.klaimflow.runtime.model;

/** The two ends of the times, in milliseconds since 1970, at which work can be due. */
public final class Due {
    public static final long NOW = Long.MIN_VALUE;
    public static final long NEVER = Long.MAX_VALUE;

    private Due() {}
}
