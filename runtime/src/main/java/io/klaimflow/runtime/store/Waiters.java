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
     * @param queue names a program, a space and a shape; 0 for a {@code sleep}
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

    /** Adds them, with ids in this order. */
    void add(List<Waiter> waiters);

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

    /** Of all programs, by id. */
    List<Row> list(long afterId, Limit limit);

    Optional<Row> get(long id);
}
