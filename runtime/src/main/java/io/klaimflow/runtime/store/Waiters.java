package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.StoredInstance;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** Instances that wait for a tuple, a deadline, or whichever comes first. */
public interface Waiters {
    /**
     * @param queue names a program, a space and a shape; 0 for a {@code sleep}. Of several, it is the first when the waiter is
     *     added, and the one that it was found by when it is read.
     * @param key names the actual fields within that queue, in at most 100 characters; empty for a {@code sleep}
     */
    record Waiter(
            String program,
            StoredInstance instance,
            long queue,
            String key,
            long sinceMillis,
            OptionalLong deadlineMillis) {}

    /** Ids grow, and are never used again. */
    record Row(long id, Waiter waiter) {}

    /** @param branch counts a waiter's further waits, from 1 */
    record Wait(long waiter, int branch, long queue, String key) {
        private static final int UNDER_GUARD = -1;

        /** A wait for {@link #alert}. */
        public static Wait forAlert(long waiter, long guard) {
            return new Wait(waiter, UNDER_GUARD, guard, "");
        }
    }

    /** Adds them, and gives their ids, which are in this order. */
    List<Long> add(List<Waiter> waiters);

    /** Files waiters that have just been added under further queues. */
    void addWaits(String program, List<Wait> waits);

    /** Makes the waiters under the guard {@link #due}, ahead of all timers. Their own deadlines stay as they are. */
    void alert(long guard);

    /** Takes an alert back from one waiter. */
    void calm(long id);

    boolean any(long queue);

    /** Like {@link Spaces#find}, for the oldest waiters under each key. */
    List<Page<Row>> find(long queue, List<Seek<String>> seeks, long maxBytes);

    /** Those whose keys come after this one, by key and then id. Keys are in the order of their UTF-8 bytes. */
    List<Row> byKey(long queue, String afterKey, Limit limit);

    /** Those whose deadline is at or before the time, by deadline and then id. In a write, no other gets the same ones. */
    List<Row> due(String program, long nowMillis, Limit limit);

    OptionalLong nextDeadline(String program);

    /** @throws StoreException.Outage if one of them is gone, because it was cancelled meanwhile */
    void remove(List<Long> ids);

    /** Of all programs, by id. Those that only watch for a cancellation are left out. */
    List<Row> list(long afterId, Limit limit);

    Optional<Row> get(long id);
}
