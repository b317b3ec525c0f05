package io.klaimflow.api;

import static io.klaimflow.runtime.RunOptions.DEFAULT_BATCH;
import static io.klaimflow.runtime.RunOptions.MAX_BATCH;
import static io.klaimflow.runtime.RunOptions.MAX_LANES;

import java.time.Duration;

/** How a program is run. It is immutable: each {@code with} method gives a copy, or throws an {@link IllegalArgumentException}. */
public final class RunOptions {
    /** Keeps a time far from the end of a {@code long}. */
    private static final long MAX_DAYS = 1_000_000;

    private static final RunOptions DEFAULTS =
            new RunOptions(DEFAULT_BATCH, 1, Duration.ofSeconds(5), Duration.ZERO, false, false);

    private final int batch;
    private final int lanes;
    private final Duration linger;
    private final Duration advance;
    private final boolean rollback;
    private final boolean isNew;

    private RunOptions(int batch, int lanes, Duration linger, Duration advance, boolean rollback, boolean isNew) {
        this.rollback = rollback;
        this.isNew = isNew;
        this.batch = batch;
        this.lanes = lanes;
        this.linger = linger;
        this.advance = advance;
    }

    /** Those of {@code klaim run}: batches of 5,000, one lane, a linger of 5 seconds and the real time. */
    public static RunOptions defaults() {
        return DEFAULTS;
    }

    /** Sets the most tuples in a batch, from 1 to 1,000,000. */
    public RunOptions withBatch(int batch) {
        return new RunOptions(count("batch", batch, MAX_BATCH), lanes, linger, advance, rollback, isNew);
    }

    /** Sets the parallel copies of each flow, from 1 to 64. With more than one, tuples may overtake each other. */
    public RunOptions withLanes(int lanes) {
        return new RunOptions(batch, count("lanes", lanes, MAX_LANES), linger, advance, rollback, isNew);
    }

    /** Sets how soon a timer must be due for {@link Run#drain} to wait for it. */
    public RunOptions withLinger(Duration linger) {
        return new RunOptions(batch, lanes, span("linger", linger), advance, rollback, isNew);
    }

    /** Steps through this much time, from timer to timer, to test long timeouts. */
    public RunOptions withAdvance(Duration advance) {
        return new RunOptions(batch, lanes, linger, span("advance", advance), rollback, isNew);
    }

    /** Makes the program's text the latest, as {@code --rollback} does. Without it, an earlier text is refused while a later one runs. */
    public RunOptions withRollback(boolean rollback) {
        return new RunOptions(batch, lanes, linger, advance, rollback, isNew);
    }

    /** Says, as {@code --new} does, that the program is another than one whose processes the store knows under another name. */
    public RunOptions withNew(boolean isNew) {
        return new RunOptions(batch, lanes, linger, advance, rollback, isNew);
    }

    /** See {@link #withRollback}. */
    public boolean rollback() {
        return rollback;
    }

    /** See {@link #withNew}. */
    public boolean isNew() {
        return isNew;
    }

    /** See {@link #withBatch}. */
    public int batch() {
        return batch;
    }

    /** See {@link #withLanes}. */
    public int lanes() {
        return lanes;
    }

    /** See {@link #withLinger}. */
    public Duration linger() {
        return linger;
    }

    /** See {@link #withAdvance}. */
    public Duration advance() {
        return advance;
    }

    private static Duration span(String option, Duration span) {
        if (span.isNegative() || span.toDays() > MAX_DAYS) {
            throw new IllegalArgumentException(option + " must be from 0 to " + MAX_DAYS + " days, not " + span);
        }
        return span;
    }

    private static int count(String option, int count, int most) {
        if (count < 1 || count > most) {
            throw new IllegalArgumentException(option + " must be from 1 to " + most + ", not " + count);
        }
        return count;
    }
}
