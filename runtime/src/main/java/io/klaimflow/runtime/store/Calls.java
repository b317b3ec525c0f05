package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.CallHistory;
import io.klaimflow.runtime.model.CauseCount;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.StoredInstance;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Instances that wait for a service's reply. Each carries its request. Their times are by the store's clock. */
public interface Calls {
    enum State {
        /** No attempt is in flight. */
        DUE,
        SENT,
        /** Sent under at-most-once. */
        SENT_ONCE
    }

    /** Which of the calls that are due are wanted, and in what order. */
    enum Pick {
        OLDEST,
        /** Of those that have never failed. */
        OLDEST_UNTRIED,
        NEWEST_UNTRIED,
        NEWEST_FAILED
    }

    record Call(String service, StoredInstance instance, CallHistory history) {}

    /** @param isAlerted see {@link #alert} */
    record Row(long id, StoredInstance instance, State state, CallHistory history, boolean isAlerted) {}

    /** When an alerted call is due, once no attempt is in flight. */
    long ALERTED_MILLIS = -1;

    /** Adds them, due at that time. */
    void add(String program, List<Call> calls, long dueMillis);

    /**
     * Those that are due, by time and then id; a sent one is due when its lease ends. In a write, no other transaction
     * gets the same ones.
     */
    List<Row> due(String program, String service, long nowMillis, Pick pick, Limit limit);

    default List<Row> due(String program, String service, long nowMillis, Limit limit) {
        return due(program, service, nowMillis, Pick.OLDEST, limit);
    }

    OptionalLong nextDue(String program, String service);

    /** The same, of the calls that have never failed. */
    OptionalLong nextUntried(String program, String service);

    /** When the first of the calls that have no attempt in flight is due. */
    OptionalLong nextAttempt(String program);

    /** Gives rows that {@link #due} has just given to a new lease. */
    void lease(List<Long> ids, long lease, State state, long untilMillis);

    /** Lengthens the lease, for those of the rows that it still has. */
    void renew(List<Long> ids, long lease, long untilMillis);

    /** Makes the call due again if the lease still has the row, and says whether it has. */
    boolean postpone(long id, long lease, long dueMillis, CallHistory history, String cause);

    /** @param dueMillis of its next attempt, or of the end of its lease */
    record Listed(
            String program,
            String service,
            Row row,
            long dueMillis,
            @Nullable String lastError) {
        public boolean isInFlight(long nowMillis) {
            return row.state != State.DUE && dueMillis > nowMillis;
        }
    }

    /** Of all programs, by id. */
    List<Listed> list(long afterId, Limit limit);

    /** In a write, the row stays locked. */
    Optional<Listed> get(long id);

    /** Brings the next attempt forward to that time. */
    void makeDue(long id, long dueMillis);

    /** How many of the program's calls are at each step, by their last errors. */
    List<CauseCount> causes(String program);

    /** Marks the calls of the instances under the guard, so that no further attempt is made before they have asked it. */
    void alert(long guard);

    /** Does that to all of the service's calls that are due and under any guard. */
    void alertAll(String program, String service, long nowMillis);

    /** Removes those of the rows that the lease still has, and gives their ids. */
    List<Long> remove(List<Long> ids, long lease);

    /** Lets that much time pass for the calls that wait for their next attempt. */
    void hasten(String program, long millis);

    /** Whether an attempt has a lease that has not ended. */
    boolean anyLeased(String program, long nowMillis);
}
