package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.transaction.BatchTooLarge;

/** How many turns one transaction takes on: fewer after one that had too many, and more again after light ones. */
final class BatchSizer {
    /** Each row that is sent by itself costs a savepoint, so a batch of those is small. */
    private static final int ROW_BY_ROW_TURNS = 32;

    /** How many batches must pass before a size that was too much for the database is tried again. */
    private static final int PASSES_UNDER_CEILING = 32;

    private final int max;
    private int ceiling;
    private int passes;
    private int current;
    private boolean rowByRow;

    BatchSizer(int max) {
        this.max = max;
        this.current = max;
        this.ceiling = max;
    }

    int current() {
        return current;
    }

    /** Whether the next transaction is to send each row to a user's table at once. */
    boolean rowByRow() {
        return rowByRow;
    }

    void failed(BatchTooLarge failure) {
        boolean rowRefused = failure.cause == BatchTooLarge.Cause.ROW_REFUSED;
        rowByRow |= rowRefused && failure.fitting < ROW_BY_ROW_TURNS / 2;
        limitTo(rowRefused && rowByRow ? ROW_BY_ROW_TURNS : failure.fitting);
        if (failure.cause == BatchTooLarge.Cause.SAVEPOINTS) {
            stayBelow();
        }
    }

    /** The database gave up on a transaction of at most this many turns. Finding that out takes long, so the step down is large. */
    void overloaded(int turns) {
        limitTo(Math.min(current, turns) / 4);
        stayBelow();
    }

    private void stayBelow() {
        ceiling = current;
        passes = 0;
    }

    void limitTo(long turns) {
        current = (int) Math.max(1, Math.min(current, turns));
    }

    void passed(boolean light) {
        rowByRow = false;
        ceiling = ++passes % PASSES_UNDER_CEILING == 0 ? (int) Math.min(max, 2L * ceiling) : ceiling;
        current = light ? (int) Math.min(ceiling, 2L * current) : current;
    }
}
