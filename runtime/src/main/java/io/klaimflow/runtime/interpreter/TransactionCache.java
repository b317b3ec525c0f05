package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.SpaceRows;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The spaces and tables that a transaction has touched, as its instances see them. Changes stay in memory for as long as they can. */
final class TransactionCache {

    private final Transaction transaction;
    private final StageSetup setup;
    private final TransactionBudget budget;
    private final TableWriteBuffer writes;
    private final Map<Space, TupleCache> spaces = new LinkedHashMap<>();
    private final Map<Space, TableCache> tables = new LinkedHashMap<>();
    private final List<Runnable> undo = new ArrayList<>();
    private int atomicDepth;

    /** @param rowByRow see {@link TableWriteBuffer} */
    TransactionCache(Transaction transaction, StageSetup setup, TransactionBudget budget, boolean rowByRow) {
        this.transaction = transaction;
        this.setup = setup;
        this.budget = budget;
        this.writes = new TableWriteBuffer(transaction, rowByRow);
    }

    /** What has been read of the table, which for a user's table may be out of date. */
    TupleCache cache(Space space) {
        return space.isUserTable() ? table(space).tuples : spaces.computeIfAbsent(space, this::newCache);
    }

    private TupleCache newCache(Space space) {
        return new TupleCache(new SpaceRows(transaction.spaces(), space), budget);
    }

    private TableCache table(Space space) {
        TableCache table = tables.get(space);
        if (table == null) {
            UserRows rows = transaction.rows(setup.stage().table(space));
            if (setup.stage().changesRows(space)) {
                rows.lockWhatIsFound();
            }
            table = new TableCache((Locality.Table) space.kind(), rows, writes, budget);
            writes.register(table);
            tables.put(space, table);
        }
        return table;
    }

    TupleCache.Matches matches(Space space, Pattern pattern) {
        if (space.isUserTable()) {
            return table(space).matches(pattern);
        }
        TupleCache.Matches matches = cache(space).matches(pattern);
        // A trigger on a user's table may have put tuples into the space.
        if (matches.version < writes.spreadAt()) {
            matches.version = writes.flushUpTo(writes.spreadAt());
            matches.reopen();
        }
        return matches;
    }

    /** The tuple of the one row with the pattern's key, if this transaction has put it and need not read it back. */
    @Nullable
    List<Value> knownRow(Space space, Pattern pattern) {
        TableWriteBuffer.Put put =
                space.isUserTable() && !writes.isRowByRow() ? table(space).knownRow(pattern) : null;
        if (put == null) {
            return null;
        }
        put.onRefusal = null;
        return put.tuple;
    }

    /** The oldest rows that one of the patterns matches. They stay where they are, and no other transaction gets them. */
    Spaces.Rows oldest(Space space, List<Pattern> patterns, Limit limit) {
        if (!space.isUserTable()) {
            return transaction.spaces().oldest(space, patterns, limit);
        }
        writes.flush();
        table(space).rows.lockWhatIsFound();
        return table(space).rows.oldest(patterns, limit);
    }

    /** Changes whenever {@link #oldest} may have come to give other rows, those that were taken aside. */
    long version(Space space) {
        return space.isUserTable() ? table(space).changedAt() : 0;
    }

    /** Whether writes to users' tables may have put tuples into spaces. */
    boolean mayHaveFedSpaces() {
        return writes.spreadAt() > 0;
    }

    void prefetch() {
        spaces.values().forEach(TupleCache::prefetch);
        tables.values().forEach(table -> table.tuples.prefetch());
    }

    void add(Space space, List<Value> tuple) {
        TupleCache.Entry entry = cache(space).add(tuple);
        onUndo(() -> entry.gone = true);
    }

    /** See {@link TableWriteBuffer#put}. */
    void putRow(Space table, List<Value> tuple, int turn, @Nullable Consumer<String> ifLast) {
        writes.put(table(table), tuple, turn, ifLast);
    }

    void take(Space space, TupleCache.Entry entry) {
        entry.gone = true;
        if (space.isUserTable()) {
            writes.delete(table(space), entry);
        }
        onUndo(() -> cache(space).putBack(entry));
    }

    /** Notes what to do if the {@code atomic} block that is running fails. */
    void onUndo(Runnable action) {
        if (atomicDepth > 0) {
            undo.add(action);
        }
    }

    boolean isInAtomic() {
        return atomicDepth > 0;
    }

    /** Runs the work, and undoes all that it did if an instance's error ends it. */
    int atomically(IntSupplier work) {
        int mark = undo.size();
        atomicDepth++;
        writes.beginBlock();
        try {
            int result = work.getAsInt();
            writes.endBlock(false);
            return result;
        } catch (Actions.Failed | TransactionBudget.OverLimit failed) {
            writes.endBlock(true);
            while (undo.size() > mark) {
                undo.remove(undo.size() - 1).run();
            }
            throw failed;
        } finally {
            if (--atomicDepth == 0) {
                undo.clear();
            }
        }
    }

    void writeTables() {
        writes.flush();
    }

    void writeSpaces() {
        spaces.forEach((space, cache) -> {
            List<List<Value>> added = cache.added();
            setup.listener().changed(space, cache.removeTaken(), added);
            if (!added.isEmpty()) {
                transaction.spaces().add(space, added);
            }
        });
    }
}
