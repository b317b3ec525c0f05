package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.model.Seek;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Remembers the id at which each queue begins. While an old snapshot is open, PostgreSQL keeps deleted rows in its indexes,
 * and a search from the lowest id has to step over all of them.
 *
 * <p>A running writer may still commit a row below the head that a search saw, and skipping that row would let the writer's
 * next one overtake it. So searches start from a remembered head, a mark, only once all writers that were running then have
 * ended. Marks are used only while full searches are slow, and only a full search can report an empty queue, so no row is
 * missed.
 */
final class QueueHeadCache {
    private static final long COSTLY_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_TRUST_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final int TRUST_PER_COST = 20;
    private static final int MOST_MARKS = 1024;
    private static final long NO_TXID = 0;

    /** The id of the oldest running transaction, and that of this one, which is 0 until it has written. */
    record Writers(long oldest, long own) {}

    /**
     * Searches begin after {@code afterId}.
     *
     * @param nextId replaces {@code afterId} once no transaction older than {@code nextTxid} is running
     */
    private record Mark(long afterId, long nextId, long nextTxid, long trustedUntil) {
        /** After a search that began when these writers were running, and found this head. */
        Mark after(Writers writers, long head) {
            long txid = nextTxid == NO_TXID ? writers.own() : nextTxid;
            return txid != NO_TXID && writers.oldest() >= txid
                    ? new Mark(Math.min(nextId, head - 1), head - 1, NO_TXID, trustedUntil)
                    : new Mark(Math.min(afterId, head - 1), nextId, txid, trustedUntil);
        }

        Mark trusted(long until) {
            return new Mark(afterId, nextId, nextTxid, until);
        }
    }

    private final LongSupplier nanoTime;
    private final Map<Object, Mark> marks = new ConcurrentHashMap<>();

    QueueHeadCache(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /**
     * See {@link Session#head}.
     *
     * @param onCommit takes what to run if the transaction commits: until then its own deletes may come undone
     */
    OptionalLong head(
            Object queue,
            LongFunction<OptionalLong> firstAfter,
            Supplier<Writers> running,
            Consumer<Runnable> onCommit) {
        Mark mark = marks.get(queue);
        Writers writers = mark == null ? null : running.get();
        if (mark != null && writers != null && mark.trustedUntil() - nanoTime.getAsLong() > 0) {
            OptionalLong head = firstAfter.apply(mark.afterId());
            if (head.isPresent()) {
                onCommit.accept(() -> marks.replace(queue, mark, mark.after(writers, head.getAsLong())));
                return head;
            }
        }
        marks.remove(queue);
        long began = nanoTime.getAsLong();
        OptionalLong head = firstAfter.apply(Seek.START);
        long ended = nanoTime.getAsLong();
        if (head.isPresent() && ended - began > COSTLY_NANOS) {
            long until = ended + Math.min(LONGEST_TRUST_NANOS, TRUST_PER_COST * (ended - began));
            Mark next = mark == null || writers == null
                    ? new Mark(Seek.START, head.getAsLong() - 1, NO_TXID, until)
                    : mark.after(writers, head.getAsLong()).trusted(until);
            onCommit.accept(() -> set(queue, next));
        }
        return head;
    }

    private void set(Object queue, Mark mark) {
        if (marks.size() >= MOST_MARKS) {
            marks.clear();
        }
        marks.put(queue, mark);
    }

    /** After a failure, the server may be another one, or an older copy. */
    void forget() {
        marks.clear();
    }
}
