package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.store.Transaction;

/** Keeps a paused program's sources from making batches, and its callers from starting calls. */
public record PauseGate(Lane lane, Supervisor supervisor) {
    /** Ask with the stream's row locked. A pause waits for that lock, so no work starts after it has returned. */
    public boolean isOpen(Transaction transaction) {
        return !transaction.catalog().isPaused(lane.deployment().plan().program());
    }

    /** When work that is due at this time may start. A run whose work is held back says so. */
    public long delay(Transaction transaction, long dueMillis) {
        if (dueMillis == Due.NEVER) {
            return dueMillis;
        }
        boolean open = isOpen(transaction);
        supervisor.sawPause(
                lane.deployment().plan().program(), lane.flow().source().site(), !open);
        return open ? dueMillis : Due.NEVER;
    }
}
