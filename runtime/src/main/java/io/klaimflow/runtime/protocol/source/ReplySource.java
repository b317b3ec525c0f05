package io.klaimflow.runtime.protocol.source;

import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import java.util.List;

/** The instances whose calls the transaction has just recorded as over. */
record ReplySource(List<StoredInstance> instances) implements Source {
    @Override
    public long dueMillis(Transaction transaction) {
        return Due.NOW;
    }

    @Override
    public void fill(Transaction transaction, TurnScheduler scheduler, long turn) {
        scheduler.waker().resume(instances);
    }
}
