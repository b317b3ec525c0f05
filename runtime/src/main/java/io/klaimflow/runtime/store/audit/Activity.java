package io.klaimflow.runtime.store.audit;

import java.util.List;
import java.util.Set;

/** What programs have been doing, for operators to look at. Nothing depends on it, and some of it may be missing. */
public interface Activity {
    /**
     * A total that only grows.
     *
     * @param stage the id of the stage that it is about
     */
    record Meter(String program, String stage, String name, long total) {}

    /**
     * One stage's attempt at one batch.
     *
     * @param notable whether it failed or was a replay
     */
    record Entry(String program, boolean notable, String json) {}

    /** Ids grow, and are never used again. */
    record Row(long id, String json) {}

    /** Raises each total by this much. */
    void raise(List<Meter> increases);

    /** Of all programs. */
    List<Meter> meters();

    /** Removes the program's meters of other stages than these. */
    void keepMeters(String program, Set<String> stages);

    void add(List<Entry> attempts);

    /** Keeps this many of the program's newest notable attempts, and as many of its others. */
    void keepAttempts(String program, int count);

    /** Oldest first. */
    List<Row> attempts(String program);
}
