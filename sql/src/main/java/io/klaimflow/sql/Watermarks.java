package io.klaimflow.sql;

import io.klaimflow.runtime.store.Seek;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongSupplier;

/**
 * Remembers where queues begin. While an old snapshot is open, PostgreSQL keeps deleted rows in its indexes, and a search
 * from the start pays for every one of them.
 *
 * <p>A mark is an id below which a transaction that has committed saw no row, locked or not. So only a row that commits
 * out of id order can be below it, and that is found by the next search from the start. Marks are used only while such
 * searches are costly, and an answer of "none" always comes from one.
 */
final class Watermarks {
    private static final long COSTLY_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_TRUST_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final int TRUST_PER_COST = 20;
    private static final int MOST_MARKS = 1024;

    private record Mark(long afterId, long trustedUntil) {}

    private final LongSupplier nanoTime;
    private final Map<Object, Mark> marks = new ConcurrentHashMap<>();

    Watermarks(LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
    }

    /**
     * See {@link Session#head}.
     *
     * @param onCommit takes what to run if the transaction commits: until then its own deletes may come undone
     */
    OptionalLong head(Object queue, LongFunction<OptionalLong> firstAfter, Consumer<Runnable> onCommit) {
        Mark mark = marks.get(queue);
        if (mark != null && mark.trustedUntil() - nanoTime.getAsLong() > 0) {
            OptionalLong head = firstAfter.apply(mark.afterId());
            if (head.isPresent()) {
                onCommit.accept(() -> marks.replace(queue, mark, new Mark(head.getAsLong() - 1, mark.trustedUntil())));
                return head;
            }
        }
        marks.remove(queue);
        long began = nanoTime.getAsLong();
        OptionalLong head = firstAfter.apply(Seek.START);
        long ended = nanoTime.getAsLong();
        if (head.isPresent() && ended - began > COSTLY_NANOS) {
            long trust = Math.min(LONGEST_TRUST_NANOS, TRUST_PER_COST * (ended - began));
            onCommit.accept(() -> set(queue, new Mark(head.getAsLong() - 1, ended + trust)));
        }
        return head;
    }

    private void set(Object queue, Mark mark) {
        long now = nanoTime.getAsLong();
        marks.values().removeIf(other -> other.trustedUntil() - now <= 0);
        if (marks.size() < MOST_MARKS) {
            marks.put(queue, mark);
        }
    }

    /** After a failure, the server may be another one, or an older copy. */
    void forget() {
        marks.clear();
    }
}
