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

    /** @param mayHaveActed whether an attempt has ended without a reply after its request may have been sent */
    record Call(String service, StoredInstance instance, int failures, boolean mayHaveActed) {}

    /**
     * @param failures how many attempts have failed
     * @param isAlerted see {@link #alert}
     */
    record Row(long id, StoredInstance instance, State state, int failures, boolean mayHaveActed, boolean isAlerted) {}

    /** When an alerted call is due, once no attempt is in flight. */
    long ALERTED_MILLIS = -1;

    /** Adds them, due at that time. */
    void add(String program, List<Call> calls, long dueMillis);

    /**
     * Those that are due, by time and then id; a sent one is due when its lease ends. In a write, no other transaction
     * gets the same ones.
     */
    List<Row> due(String program, String service, long nowMillis, Limit limit);

    OptionalLong nextDue(String program, String service);

    /** When the first of the calls that have no attempt in flight is due. */
    OptionalLong nextAttempt(String program);

    /** Gives rows that {@link #due} has just given to a new lease. */
    void lease(List<Long> ids, long lease, State state, long untilMillis);

    /** Lengthens the lease, if it still has the row. */
    void renew(long id, long lease, long untilMillis);

    /** Counts a failure and makes the call due again, if the lease still has the row. */
    void postpone(long id, long lease, long dueMillis, boolean mayHaveActed);

    /** Marks the calls of the instances under the guard, so that no further attempt is made before they have asked it. */
    void alert(long guard);

    /** Does that to all of the service's calls that are due and under any guard. */
    void alertAll(String program, String service, long nowMillis);

    /** Removes those of the rows that the lease still has, and gives their ids. */
    List<Long> remove(List<Long> ids, long lease);

    /** Makes the calls that wait for their next attempt due that much sooner. */
    void hasten(String program, long millis);

    /** Whether an attempt has a lease that has not ended. */
    boolean anyLeased(String program, long nowMillis);
}
