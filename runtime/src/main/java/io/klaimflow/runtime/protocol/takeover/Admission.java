package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;

/** Whether a run may take over. */
public interface Admission {
    /** It lets every run in, and knows of no other copy. */
    Admission OPEN = new Admission() {};

    /**
     * Runs in the transaction that draws a ticket, so of two runs one always sees the other.
     *
     * @throws io.klaimflow.runtime.error.Refusal and then the ticket is not drawn
     */
    default void admit(Transaction transaction) {}

    /** Called when that transaction has committed. */
    default void admitted(Store defaultStore) {}

    /** Whether it is certain that no other copy is running. */
    default boolean isAlone() {
        return false;
    }
}
