package io.klaimflow.runtime.protocol.source;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.interpreter.Triggers;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.TransactionBudget;
import org.jspecify.annotations.Nullable;

/** The tuples of a space or queue that its triggers match. */
final class TriggerSource implements Source {
    private final Triggers written;
    private final Space space;
    private final @Nullable UserTable queue;

    /** Whether all of a batch's tuples can be taken in one statement: no turn can notice, and none can have to wait. */
    private final boolean claimsAtOnce;

    TriggerSource(Lane lane, Triggers triggers) {
        Instance blank = triggers.blank();
        this.written = triggers;
        this.space = blank.text.source(blank.step);
        this.queue = space.isUserTable() ? lane.deployment().plan().table(space) : null;
        this.claimsAtOnce = triggers.patterns().size() == 1
                && !lane.flow().circular()
                && !lane.router(0).looksInto(space);
    }

    @Override
    public long dueMillis(Transaction transaction) {
        for (Pattern pattern : triggers(transaction).patterns()) {
            if (queue == null
                    ? transaction.spaces().canClaim(space, pattern)
                    : transaction.rows(queue).canClaim(pattern)) {
                return Due.NOW;
            }
        }
        return Due.NEVER;
    }

    @Override
    public void fill(Transaction transaction, TurnScheduler scheduler, long turn) {
        Triggers triggers = triggers(transaction);
        if (!claimsAtOnce) {
            scheduler.triggerStarter().startOldest(space, triggers);
            return;
        }
        Pattern pattern = triggers.patterns().get(0);
        Limit limit = new Limit(scheduler.room(), TransactionBudget.READ_BYTES);
        Spaces.Rows rows = queue == null
                ? transaction.spaces().claim(space, pattern, limit)
                : transaction.rows(queue).claim(pattern, limit);
        rows.readable().forEach(row -> scheduler.admitClaimed(triggers.start(row.tuple()), space));
        scheduler.run();
        rows.unreadable().forEach(row -> scheduler.refuseClaimed(triggers.blank(), space, row.json(), row.cause()));
    }

    private Triggers triggers(Transaction transaction) {
        return queue == null ? written : written.asRead(transaction.rows(queue));
    }
}
