package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.machine.Budget;
import io.klaimflow.runtime.machine.Machine;
import io.klaimflow.runtime.machine.Triggers;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserTable;
import org.jspecify.annotations.Nullable;

/** The tuples of a space or queue that its triggers match. */
final class TriggerSource implements Source {
    private final Triggers triggers;
    private final Space space;
    private final @Nullable UserTable queue;

    /** Whether all of a batch's tuples can be taken in one statement: no turn can notice, and none can have to wait. */
    private final boolean claimsAtOnce;

    TriggerSource(Lane lane, Triggers triggers) {
        Instance blank = triggers.blank();
        this.triggers = triggers;
        this.space = blank.text.source(blank.step);
        this.queue = space.isUserTable() ? lane.deployment().plan().table(space) : null;
        this.claimsAtOnce = triggers.patterns().size() == 1
                && !lane.flow().circular()
                && !lane.map(0).looksInto(space);
    }

    @Override
    public long dueMillis(Transaction transaction) {
        boolean any = triggers.patterns().stream()
                .anyMatch(pattern -> queue == null
                        ? transaction.spaces().canClaim(space, pattern)
                        : transaction.rows(queue).canClaim(pattern));
        return any ? NOW : NEVER;
    }

    @Override
    public void fill(Transaction transaction, Machine machine, long turn) {
        if (!claimsAtOnce) {
            machine.admission().startOldest(space, triggers);
            return;
        }
        Pattern pattern = triggers.patterns().get(0);
        Limit limit = new Limit(machine.room(), Budget.READ_BYTES);
        Spaces.Rows rows = queue == null
                ? transaction.spaces().claim(space, pattern, limit)
                : transaction.rows(queue).claim(pattern, limit);
        rows.readable().forEach(row -> machine.admitClaimed(triggers.start(row.tuple()), space));
        machine.run();
        rows.unreadable().forEach(row -> machine.refuseClaimed(triggers.blank(), space, row.json(), row.cause()));
    }
}
