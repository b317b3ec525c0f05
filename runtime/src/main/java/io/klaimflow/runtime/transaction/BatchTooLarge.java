package io.klaimflow.runtime.transaction;

/** The transaction has taken on instances that it cannot finish. It must be rolled back, and tried again with fewer. */
public final class BatchTooLarge extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** How many of them would have fitted. */
    public final int fitting;

    public final Cause cause;

    public enum Cause {
        /** There was no room, or no time. */
        BUDGET,
        /** A table refused a row after its instance had gone on as if it had been taken. */
        ROW_REFUSED,
        /** The database bears no more savepoints. */
        SAVEPOINTS
    }

    public BatchTooLarge(int fitting, Cause cause) {
        super(null, null, false, false);
        this.fitting = fitting;
        this.cause = cause;
    }
}
