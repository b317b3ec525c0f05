package io.klaimflow.runtime.model;

/**
 * How many dead letters or calls have one cause at one step.
 *
 * @param line of a dead letter; 0 for calls
 * @param cause its first {@link #CAUSE_CHARS} characters, or the empty string
 * @param isRetried whether they have been retried as dead letters there
 * @param firstId that of the oldest
 */
public record CauseCount(
        String text, int position, int line, String cause, boolean isRetried, long count, long firstId) {
    public static final int CAUSE_CHARS = 200;
}
