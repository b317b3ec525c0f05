package io.klaimflow.runtime.protocol.source;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.ChangeColumns;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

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
        scheduler.triggerStarter().startHeld(triggers.locality(), matcher(transaction), number, lanes);
    }

    private Function<List<Value>, @Nullable Instance> matcher(Transaction transaction) {
        if (triggers.patterns().isEmpty()) {
            return triggers::match;
        }
        Space source = lane.deployment().texts().newest().locality(triggers.locality());
        if (source.kind() instanceof Locality.Changes changes) {
            ChangeColumns columns = InboxSource.columns(lane, source.name(), changes, transaction);
            return held -> triggers.match(columns.ofHeld(held));
        }
        return (source.isUserTable()
                        ? triggers.asRead(
                                transaction.rows(lane.deployment().plan().table(source)))
                        : triggers)::match;
    }
}
