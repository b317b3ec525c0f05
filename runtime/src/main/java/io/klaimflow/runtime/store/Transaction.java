package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.audit.Activity;
import io.klaimflow.runtime.store.audit.Histories;
import java.util.List;

/** A store's tables, for the length of one call of {@link Store#write} or {@link Store#read}, on one thread. */
public interface Transaction {
    /** A point in a write. Ending one, in either way, also ends those that were set after it. */
    interface Savepoint {
        /** Keeps what was done since. */
        void release();

        /** Undoes what was done since. A {@link StoreException} stays final for the transaction. */
        void rollBack();
    }

    Savepoint savepoint();

    /** The action runs before each savepoint beyond those that the database bears well in one transaction. It may throw. */
    void onManySavepoints(Runnable action);

    /** The time by the database's clock, which all processes share. */
    long nowMillis();

    /** Locks until the transaction ends. Call it once, after locking any row of the {@link Ledger}. */
    void lock(LockSet locks);

    /** From now on, a wait for a lock or a slow statement soon fails the transaction. A database with one writer has no such waits. */
    void beImpatient();

    /** Waits for the writes so far. One that gives no result may otherwise fail only with a later call, or with the commit. */
    void flush();

    /** Shows the server that the transaction is not abandoned, during a long computation. */
    void keepAlive();

    /** Of all programs. */
    List<InstanceCount> tally(InstanceCount.Kind kind);

    Spaces spaces();

    /** Each call gives an object with row ids of its own. */
    UserRows rows(UserTable table);

    Inboxes inboxes();

    Calls calls();

    Ledger ledger();

    ReadyQueue ready();

    Waiters waiters();

    Continuations continuations();

    Keys keys();

    Joins joins();

    Snapshots snapshots();

    LargeValues values();

    DeadLetters dead();

    Catalog catalog();

    Copies copies();

    Activity activity();

    Histories histories();
}
