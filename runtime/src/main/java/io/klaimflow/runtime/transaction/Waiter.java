package io.klaimflow.runtime.transaction;

import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.store.Waiters;
import org.jspecify.annotations.Nullable;

/** An instance in {@link WaitQueues}: a stored one, or one that has paused in this transaction. */
public final class Waiter {
    /** Stands in a line for one that was passed over, and is no longer kept in memory. */
    static final Waiter FORGOTTEN = new Waiter(null, Due.NEVER, "", 0, true);

    public final long deadlineMillis;

    /** Whether it only watches for a cancellation, and so takes nothing. */
    public final boolean isWatcher;

    public boolean left;
    public final Waiters.@Nullable Row row;
    public final String text;
    public final int position;

    @Nullable
    Instance instance;

    long id;
    int loads;

    public Waiter(Waiters.@Nullable Row row, long deadlineMillis, String text, int position, boolean isWatcher) {
        this.row = row;
        this.id = row == null ? 0 : row.id();
        this.deadlineMillis = deadlineMillis;
        this.text = text;
        this.position = position;
        this.isWatcher = isWatcher;
        this.left = text.isEmpty();
    }

    /** A newcomer has one once it is written. */
    public long id() {
        return id;
    }

    public boolean isStored() {
        return row != null;
    }

    public @Nullable Parent parent() {
        return row == null ? null : row.waiter().instance().parent();
    }
}
