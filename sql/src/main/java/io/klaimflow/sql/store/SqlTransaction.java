package io.klaimflow.sql.store;

import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Continuations;
import io.klaimflow.runtime.store.Copies;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.Inboxes;
import io.klaimflow.runtime.store.Joins;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.LargeValues;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.ReadyQueue;
import io.klaimflow.runtime.store.Snapshots;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.runtime.store.Waiters;
import io.klaimflow.runtime.store.audit.Activity;
import io.klaimflow.runtime.store.audit.Histories;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.function.ToLongFunction;

/** Gives the runtime the store's tables for the length of one transaction. */
public record SqlTransaction(
        Session session, Dialect dialect, MetadataCache metadata, String storeId, ToLongFunction<Session> clock)
        implements Transaction {
    @Override
    public List<InstanceCount> tally(InstanceCount.Kind kind) {
        String rows = tableOf(kind) + (kind == InstanceCount.Kind.WAITING ? " WHERE " + SqlWaiters.IS_INSTANCE : "");
        return InstanceColumns.tally(session, rows, kind == InstanceCount.Kind.HELD ? "sum(held)" : "count(*)");
    }

    static String tableOf(InstanceCount.Kind kind) {
        return switch (kind) {
            case CALLING -> "klaim_call";
            case WAITING -> "klaim_waiter";
            case DEAD -> "klaim_dead";
            case READY -> "klaim_ready";
            case KEYS, HELD -> "klaim_key";
            case JOINS -> "klaim_join";
        };
    }

    @Override
    public Histories histories() {
        return new SqlHistories(session);
    }

    @Override
    public Spaces spaces() {
        return new SqlSpaces(session, dialect, metadata);
    }

    @Override
    public void lock(LockSet locks) {
        SortedMap<String, LockSet.Mode> named =
                dialect.hasOneWriter() ? Collections.emptySortedMap() : locks.resolve(this::name);
        if (!named.isEmpty()) {
            dialect.lock(session, named);
        }
    }

    /**
     * A database may hold several stores. Their spaces and keys are separate, so those locks have the store's id in their
     * names; users' tables are shared.
     */
    private LockSet.Name name(LockSet.Resource resource) {
        if (resource instanceof LockSet.OfTable table) {
            UserRows.Traits traits = rows(table.table()).traits();
            return new LockSet.Name("table " + traits.identity(), traits.hasBuckets());
        } else if (resource instanceof LockSet.OfJoins joins) {
            return new LockSet.Name(storeId + " joins " + joins.program(), false);
        } else if (resource instanceof LockSet.OfKeys keys) {
            return new LockSet.Name(
                    storeId + " keys " + keys.owner().locality() + " "
                            + keys.owner().program(),
                    true);
        }
        return new LockSet.Name(storeId + Identifiers.table(((LockSet.OfSpace) resource).space()), true);
    }

    @Override
    public void beImpatient() {
        dialect.shortenTimeouts(session);
    }

    @Override
    public void keepAlive() {
        session.firstLong("SELECT 1");
    }

    @Override
    public void flush() {
        session.run(() -> {});
    }

    @Override
    public Continuations continuations() {
        return new SqlContinuations(session);
    }

    @Override
    public Keys keys() {
        return new SqlKeys(session, dialect.syntax());
    }

    @Override
    public Joins joins() {
        return new SqlJoins(session, dialect.syntax());
    }

    @Override
    public Snapshots snapshots() {
        return new SqlSnapshots(session);
    }

    @Override
    public LargeValues values() {
        return new SqlLargeValues(session);
    }

    @Override
    public Savepoint savepoint() {
        return session.savepoint();
    }

    @Override
    public void onManySavepoints(Runnable action) {
        session.onManySavepoints(action);
    }

    @Override
    public long nowMillis() {
        return clock.applyAsLong(session);
    }

    @Override
    public Copies copies() {
        return new SqlCopies(session);
    }

    @Override
    public UserRows rows(UserTable table) {
        return metadata.rows(session, table);
    }

    @Override
    public Inboxes inboxes() {
        return new SqlInboxes(session, dialect);
    }

    @Override
    public Calls calls() {
        return new SqlCalls(session);
    }

    @Override
    public Ledger ledger() {
        return new SqlLedger(session);
    }

    @Override
    public ReadyQueue ready() {
        return new SqlReadyQueue(session);
    }

    @Override
    public Waiters waiters() {
        return new SqlWaiters(session);
    }

    @Override
    public DeadLetters dead() {
        return new SqlDeadLetters(session);
    }

    @Override
    public Activity activity() {
        return new SqlActivity(session);
    }

    @Override
    public Catalog catalog() {
        return new SqlCatalog(session);
    }
}
