package io.klaimflow.sql.dialect;

/** Hears of other connections' writes, on a session that does nothing else. */
public interface WriteListener {
    /**
     * Returns after a write that may have added tuples.
     *
     * @param whenDeaf runs if it may have missed one since the last call
     */
    void await(Runnable whenDeaf) throws InterruptedException;

    /** Ends a wait that an interrupt would not. Any thread may call it. */
    default void abort() {}
}
