package io.klaimflow.sql;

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
 * Remembers where queues begin. While an old snapshot is open, PostgreSQL keeps deleted rows in its indexes, and a search from
 * the start pays for every one of them.
 *
 * <p>A writer that is still running may yet commit a row below the head that a search saw, and its next row would then
 * overtake that one. So a head becomes a mark only once all writers from its time have ended. Marks are used only while
 * searches from the start are costly, and an answer of "none" always comes from such a search, so no row is ever missed.
 */
final class Watermarks {
    private static final long COSTLY_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
    private static final long LONGEST_TRUST_NANOS = TimeUnit.SECONDS.toNanos(3);
    private static final int TRUST_PER_COST = 20;
    private static final int MOST_MARKS = 1024;
    private static final long UNDATED = 0;

    /** Transaction ids, which only writers have: the oldest that is running, and the asker's own or else 0. */
    record Writers(long oldest, long own) {}

    /**
     * Searches begin after {@code afterId}.
     *
     * @param nextId what that may become once no writer older than {@code nextDate} is running
     */
    private record Mark(long afterId, long nextId, long nextDate, long trustedUntil) {
        /** After a search that began when these writers were running, and found this head. */
        Mark after(Writers writers, long head) {
            long date = nextDate == UNDATED ? writers.own() : nextDate;
            return date != UNDATED && writers.oldest() >= date
                    ? new Mark(Math.min(nextId, head - 1), head - 1, UNDATED, trustedUntil)
                    : new Mark(Math.min(afterId, head - 1), nextId, date, trustedUntil);
        }

        Mark trusted(long until) {
            return new Mark(afterId, nextId, nextDate, until);
        }
    }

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
                    ? new Mark(Seek.START, head.getAsLong() - 1, UNDATED, until)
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
