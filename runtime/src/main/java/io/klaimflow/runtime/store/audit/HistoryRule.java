package io.klaimflow.runtime.store.audit;

import java.time.Duration;

/**
 * What is kept of instances' histories.
 *
 * @param keep for how long after its end; zero records nothing
 * @param all whether those that go straight through are recorded too
 */
public record HistoryRule(Duration keep, boolean all) {
    /** The names of the settings. */
    public static final String KEEP = "history";

    public static final String ALL = "history_all";
    public static final HistoryRule DEFAULT = new HistoryRule(Duration.ofDays(7), false);

    public HistoryRule {
        if (keep.isNegative()) {
            throw new IllegalArgumentException("history cannot be kept for a negative time");
        }
    }

    public boolean isOn() {
        return !keep.isZero();
    }
}
