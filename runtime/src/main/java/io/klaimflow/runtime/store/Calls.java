package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.StoredInstance;
import java.util.List;
import java.util.OptionalLong;

/** Instances that wait for a service's reply. Each carries its request. Their times are by the store's clock. */
public interface Calls {
    enum State {
        /** No attempt is in flight. */
        DUE,
        SENT,
        /** Sent under at-most-once. */
        SENT_ONCE
    }

    record Call(String service, StoredInstance instance) {}

    /** @param failures how many attempts have failed */
    record Row(long id, StoredInstance instance, State state, int failures) {}

    /** Adds them, due at that time. */
    void add(String program, List<Call> calls, long dueMillis);

    /**
     * Those that are due, by time and then id; a sent one is due when its lease ends. In a write, no other transaction
     * gets the same ones.
     */
    List<Row> due(String program, String service, long nowMillis, Limit limit);

    OptionalLong nextDue(String program, String service);

    /** Gives rows that {@link #due} has just given to a new lease. */
    void lease(List<Long> ids, long lease, State state, long untilMillis);

    /** Lengthens the lease, if it still has the row. */
    void renew(long id, long lease, long untilMillis);

    /** Counts a failure and makes the call due again, if the lease still has the row. */
    void postpone(long id, long lease, long dueMillis);

    /** Removes those of the rows that the lease still has, and gives their ids. */
    List<Long> remove(List<Long> ids, long lease);

    /** Makes the calls that wait for their next attempt due that much sooner. */
    void hasten(String program, long millis);

    /** Whether an attempt has a lease that has not ended. */
    boolean anyLeased(String program, long nowMillis);
}
