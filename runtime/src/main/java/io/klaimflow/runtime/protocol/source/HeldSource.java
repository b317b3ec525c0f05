package io.klaimflow.runtime.protocol.source;

import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.Transaction;

/** The tuples that were held for keys which are free now, and belong to one of this many lanes. */
record HeldSource(Lane lane, Triggers triggers, int number, int lanes) implements Source {
    @Override
    public long dueMillis(Transaction transaction) {
        Keys.Owner owner = new Keys.Owner(lane.deployment().plan().program(), triggers.locality());
        return transaction
                        .keys()
                        .due(owner, lane.deployment().texts().newest().id(), number, lanes, 1)
                        .isEmpty()
                ? Due.NEVER
                : Due.NOW;
    }

    @Override
    public void fill(Transaction transaction, TurnScheduler scheduler, long turn) {
        scheduler.triggerStarter().startHeld(triggers, number, lanes);
    }
}
