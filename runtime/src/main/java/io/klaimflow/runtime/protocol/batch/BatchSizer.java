package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.interpreter.BatchTooLarge;

/** How many turns one transaction takes on: fewer after one that had too many, and more again after light ones. */
final class BatchSizer {
    /** Each row that is sent by itself costs a savepoint, so a batch of those is small. */
    private static final int ROW_BY_ROW_TURNS = 32;

    private final int max;
    private int current;
    private boolean rowByRow;

    BatchSizer(int max) {
        this.max = max;
        this.current = max;
    }

    int current() {
        return current;
    }

    /** Whether the next transaction is to send each row to a user's table at once. */
    boolean rowByRow() {
        return rowByRow;
    }

    void failed(BatchTooLarge failure) {
        rowByRow |= failure.rowRefused && failure.fitting < ROW_BY_ROW_TURNS / 2;
        limitTo(failure.rowRefused && rowByRow ? ROW_BY_ROW_TURNS : failure.fitting);
    }

    void limitTo(long turns) {
        current = (int) Math.max(1, Math.min(current, turns));
    }

    void passed(boolean light) {
        rowByRow = false;
        current = light ? (int) Math.min(max, 2L * current) : current;
    }
}
