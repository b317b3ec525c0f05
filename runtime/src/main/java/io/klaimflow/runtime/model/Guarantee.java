package io.klaimflow.runtime.model;

import java.util.Locale;

/** What a crash between an {@code out} and its progress may do. */
public enum Guarantee {
    /** Nothing: they commit together. */
    EXACTLY_ONCE,
    /** Repeat the effect, which is written first. */
    AT_LEAST_ONCE,
    /** Drop the effect, which is written last, and leave a dead letter in doubt. */
    AT_MOST_ONCE;

    /** As users spell it. */
    public String spelling() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
