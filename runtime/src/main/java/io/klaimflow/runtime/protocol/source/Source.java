package io.klaimflow.runtime.protocol.source;

import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.store.Transaction;

/** One kind of new work for a flow's batches. */
public sealed interface Source
        permits TriggerSource, HeldSource, ResumeSource, ArrivalSource, ReplySource, FeedSource, InboxSource {

    /** When there is something to take: {@link Due#NOW}, the time of a timer, or {@link Due#NEVER}. It changes nothing. */
    long dueMillis(Transaction transaction);

    /** Whether {@link #dueMillis} has overlooked work to save time. */
    default boolean overlooksWork(Transaction transaction) {
        return false;
    }

    /** Whether its work comes almost only from this run's own commits, which signal it. */
    default boolean isSeldomDue() {
        return false;
    }

    /** Whether its last {@link #fill} has left work to other lanes, which no batch may show. */
    default boolean hasDistributed() {
        return false;
    }

    /** Called before each transaction that may {@link #fill}. */
    default void prepare(int room) {}

    /** Called in that transaction, under its locks and before any instance runs. */
    default void begin(Transaction transaction, int room) {}

    /**
     * Takes work from the store, and runs it. The machine has room.
     *
     * @param turn differs from batch to batch, for a source that has several kinds of work to be fair to
     */
    void fill(Transaction transaction, TurnScheduler scheduler, long turn);
}
