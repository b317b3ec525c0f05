package io.klaimflow.runtime.protocol.source;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.ChangeColumns;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's changes, or a webhook's deliveries. Nobody else can take them, so each leaves its inbox: it starts the first trigger that
 * matches, or becomes a dead letter. The exception is a change that all templates rule out by a value, as {@code "insert"} does an update.
 */
final class InboxSource implements Source {
    private static final long CHECK_MILLIS = 1000;

    private final Lane lane;
    private final Triggers triggers;
    private final Environment environment;
    private final Space space;
    private final Inbox inbox;
    private long checkAtMillis = Long.MIN_VALUE;

    InboxSource(Lane lane, Triggers triggers, Environment environment) {
        Instance blank = triggers.blank();
        this.lane = lane;
        this.triggers = triggers;
        this.environment = environment;
        this.space = blank.text.source(blank.step);
        this.inbox = new Inbox(lane.deployment().plan().program(), space.name());
    }

    static ChangeColumns columns(Lane lane, String locality, Locality.Changes changes, Transaction transaction) {
        return new ChangeColumns(
                changes,
                () -> transaction.rows(
                        lane.deployment().plan().capture(locality, changes).userTable()));
    }

    @Override
    public long dueMillis(Transaction transaction) {
        checkIfDue(transaction);
        return transaction.inboxes().isEmpty(inbox) ? Due.NEVER : Due.NOW;
    }

    /** An empty inbox means that nothing has changed only if the capture still works. */
    @Override
    public boolean overlooksWork(Transaction transaction) {
        check(transaction);
        return false;
    }

    @Override
    public void fill(Transaction transaction, TurnScheduler scheduler, long turn) {
        List<Inboxes.Entry> entries =
                transaction.inboxes().claim(inbox, new Limit(scheduler.room(), TransactionBudget.READ_BYTES));
        if (entries.stream()
                .anyMatch(entry ->
                        entry instanceof Inboxes.Tuple tuple && tuple.columns().contains(Value.NULL))) {
            // A column has probably gone, and then these changes must wait for the capture's renewal.
            check(transaction);
        }
        checkIfDue(transaction);
        ChangeColumns columns = space.kind() instanceof Locality.Changes changes
                ? columns(lane, space.name(), changes, transaction)
                : null;
        for (Inboxes.Entry entry : entries) {
            if (entry instanceof Inboxes.Garbled garbled) {
                scheduler.refuseClaimed(triggers.blank(), space, garbled.input(), garbled.cause());
            } else {
                admit((Inboxes.Tuple) entry, columns, scheduler);
            }
        }
        scheduler.run();
    }

    private void admit(Inboxes.Tuple entry, @Nullable ChangeColumns columns, TurnScheduler scheduler) {
        List<Value> tuple;
        try {
            tuple = columns == null ? entry.fields() : columns.asDeclared(entry.fields(), entry.columns());
        } catch (Failure misfit) {
            scheduler.refuseClaimed(triggers.blank(), space, Json.writeTuple(entry.fields()), misfit.reason());
            return;
        }
        Instance instance = triggers.match(tuple);
        if (instance != null) {
            scheduler.admitClaimed(instance, space);
        } else if (columns != null && triggers.excludeByValue(tuple)) {
            scheduler.dropClaimed(triggers.blank(), space, tuple);
        } else {
            scheduler.refuseClaimed(
                    triggers.blank(),
                    space,
                    Json.writeTuple(tuple),
                    "no trigger on " + space.name() + " matches this tuple");
        }
    }

    private void checkIfDue(Transaction transaction) {
        if (environment.elapsedMillis() >= checkAtMillis) {
            check(transaction);
        }
    }

    private void check(Transaction transaction) {
        if (space.kind() instanceof Locality.Changes changes) {
            lane.deployment().plan().capture(space.name(), changes).require(transaction);
        }
        checkAtMillis = environment.elapsedMillis() + CHECK_MILLIS;
    }
}
