package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.machine.Machine;
import io.klaimflow.runtime.store.Transaction;

/** Where a flow's batches come from. */
public sealed interface Source permits TriggerSource, ResumeSource, FeedSource {
    long NOW = Long.MIN_VALUE;
    long NEVER = Long.MAX_VALUE;

    /** When there is something to take: {@link #NOW}, the time of a timer, or {@link #NEVER}. It changes nothing. */
    long dueMillis(Transaction transaction);

    /** Whether {@link #dueMillis} has overlooked work to save time. */
    default boolean overlooksWork(Transaction transaction) {
        return false;
    }

    /** Called before the transaction of each {@link #fill}. */
    default void prepare(int room) {}

    /** Takes what the batch with this txid is made of from the store, and admits it. */
    void fill(Transaction transaction, Machine machine, int room, long txid);

    static Source of(Lane lane, World world) {
        return switch (lane.flow().kind()) {
            case TRIGGER -> new TriggerSource(lane, world);
            case FEED -> new FeedSource(lane, world);
            case RESUME -> new ResumeSource(lane, world);
            case CALLS -> throw new IllegalArgumentException("calls are not made in batches");
        };
    }

    /** Whether its work comes almost only from this run's own commits, which ring the bell. */
    default boolean isSeldomDue() {
        return false;
    }
}
