package io.klaimflow.runtime.protocol.call;

import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import java.util.List;
import java.util.Optional;

/** Lets instances go on in the transaction that records their replies, which saves two commits for each call in a row. */
public interface Resumer {
    /** Leaves every instance to the ready queue. */
    Resumer NONE = (transaction, instances) -> Optional.empty();

    /**
     * Runs all of the instances or none. If it throws, the transaction is to be tried again without it.
     *
     * @return what to run after the commit, if it has run them
     */
    Optional<Runnable> resume(Transaction transaction, List<StoredInstance> instances);
}
