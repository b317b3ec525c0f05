package io.klaimflow.runtime.interpreter;

/** The transaction has taken on instances that it cannot finish. It must be rolled back, and tried again with fewer. */
public final class BatchTooLarge extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** How many of them would have fitted. */
    public final int fitting;

    /** Whether the cause is that a table refused a row after its instance had gone on as if it had been taken. */
    public final boolean rowRefused;

    BatchTooLarge(int fitting, boolean rowRefused) {
        super(null, null, false, false);
        this.fitting = fitting;
        this.rowRefused = rowRefused;
    }
}
