package io.klaimflow.runtime.transaction;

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
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The spaces and tables that a transaction has touched, as its instances see them. Changes stay in memory for as long as they can. */
public final class TransactionCache {

    private static final int ROWS_PER_LOCK = 64;

    private final Transaction transaction;
    private final StageSetup setup;
    private final TransactionBudget budget;
    private final TableWriteBuffer writes;
    private final Map<Space, TupleCache> spaces = new LinkedHashMap<>();
    private final Map<Space, TableCache> tables = new LinkedHashMap<>();
    private final List<Runnable> undo = new ArrayList<>();
    private int atomicDepth;

    /** @param rowByRow see {@link TableWriteBuffer} */
    public TransactionCache(Transaction transaction, StageSetup setup, TransactionBudget budget, boolean rowByRow) {
        this.transaction = transaction;
        this.setup = setup;
        this.budget = budget;
        this.writes = new TableWriteBuffer(transaction, rowByRow);
    }

    /** What has been read of the table, which for a user's table may be out of date. */
    public TupleCache cache(Space space) {
        return space.isUserTable() ? table(space).tuples : spaces.computeIfAbsent(space, this::newCache);
    }

    private TupleCache newCache(Space space) {
        return new TupleCache(new SpaceRows(transaction.spaces(), space), budget);
    }

    public TableCache table(Space space) {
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

    public TupleCache.Matches matches(Space space, Pattern pattern) {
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

    /** The oldest match that the search accepts. */
    public TupleCache.@Nullable Entry first(Search search) {
        return search.hasCondition()
                ? first(search, true, () -> search::accepts)
                : matches(search.space(), search.pattern).first();
    }

    /**
     * The oldest match of the pattern that a test chooses.
     *
     * @param narrows whether matches that the search cannot accept may be left untested
     * @param tests gives the test, and another if the search has to begin again
     */
    public TupleCache.@Nullable Entry first(Search search, boolean narrows, Supplier<Predicate<Spaces.Row>> tests) {
        while (scansTable(search)) {
            Predicate<Spaces.Row> test = tests.get();
            List<UserRows.Found> chosen = new ArrayList<>(1);
            scanTable(search, narrows, found -> !(test.test(row(found)) && chosen.add(found)));
            if (chosen.isEmpty() || locked(search.space(), chosen).equals(chosen)) {
                return chosen.isEmpty() ? null : table(search.space()).entry(chosen.get(0));
            }
        }
        Predicate<Spaces.Row> test = tests.get();
        List<TupleCache.Entry> chosen = new ArrayList<>(1);
        visit(search, entry -> !(test.test(entry.row) && chosen.add(entry)));
        return chosen.isEmpty() ? null : cache(search.space()).keep(chosen.get(0));
    }

    /** Hands over every match that the search accepts, oldest first. */
    public void all(Search search, Consumer<TupleCache.Entry> sink) {
        if (!scansTable(search)) {
            visit(search, entry -> {
                if (search.accepts(entry.row)) {
                    sink.accept(search.hasCondition() ? cache(search.space()).keep(entry) : entry);
                }
                return true;
            });
            return;
        }
        List<UserRows.Found> page = new ArrayList<>();
        Runnable handOver = () -> {
            for (UserRows.Found now : locked(search.space(), page)) {
                if (now != null && (page.contains(now) || isStillWanted(search, now))) {
                    sink.accept(table(search.space()).entry(now));
                }
            }
            page.clear();
        };
        scanTable(search, true, found -> {
            if (search.accepts(row(found)) && page.add(found) && page.size() == ROWS_PER_LOCK) {
                handOver.run();
            }
            return true;
        });
        handOver.run();
    }

    /** See {@link UserRows#asRead}. */
    Pattern asRead(Search search) {
        return search.space().isUserTable() ? table(search.space()).rows.asRead(search.pattern) : search.pattern;
    }

    private boolean isStillWanted(Search search, UserRows.Found changed) {
        return asRead(search).matches(row(changed).requireTuple()) && search.accepts(row(changed));
    }

    /** A condition on a table goes to the database, unless the cache can find the one row by its key. */
    public boolean scansTable(Search search) {
        return search.hasCondition()
                && search.space().isUserTable()
                && !table(search.space()).findsOneRow(search.pattern.shape());
    }

    private void visit(Search search, Predicate<TupleCache.Entry> visitor) {
        TupleCache.Matches matches = matches(search.space(), search.pattern);
        if (search.hasCondition() && search.space().isSql()) {
            matches.scan(visitor);
        } else {
            matches.visit(visitor);
        }
    }

    void scanTable(Search search, boolean narrows, Predicate<UserRows.Found> visitor) {
        TableCache table = table(search.space());
        table.flush();
        table.rows.scan(search.pattern, narrows ? search.bounds() : List.of(), visitor);
    }

    /** The rows as they are under a lock, if the stage needs one. Another writer may have come between the scan and that. */
    private List<UserRows.@Nullable Found> locked(Space space, List<UserRows.Found> rows) {
        List<UserRows.@Nullable Found> now = new ArrayList<>();
        if (!setup.stage().changesRows(space)) {
            now.addAll(rows);
        }
        while (now.size() < rows.size()) {
            now.addAll(table(space)
                    .rows
                    .at(
                            rows.subList(now.size(), rows.size()).stream()
                                    .map(UserRows.Found::position)
                                    .toList(),
                            TransactionBudget.READ_BYTES));
        }
        return now;
    }

    /** To be tested; it has no id. */
    public static Spaces.Row row(UserRows.Found found) {
        return new Spaces.Row(0, found.tuple(), found.unreadable());
    }

    /**
     * Removes the rows for {@code delete}.
     *
     * @throws Failure if a table refuses
     */
    public void delete(Space space, List<TupleCache.Entry> entries, int turn) {
        if (space.isUserTable()) {
            writes.deleteAll(table(space), entries, turn);
        }
        for (TupleCache.Entry entry : entries) {
            entry.gone = true;
            onUndo(() -> cache(space).putBack(entry));
        }
    }

    /** The tuple of the one row with the pattern's key, if this transaction has put it and need not read it back. */
    @Nullable
    public List<Value> knownRow(Space space, Pattern pattern) {
        TableWriteBuffer.Put put =
                space.isUserTable() && !writes.isRowByRow() ? table(space).knownRow(pattern) : null;
        if (put == null) {
            return null;
        }
        put.onRefusal = null;
        return put.tuple;
    }

    /** The oldest rows that one of the patterns matches. They stay where they are, and no other transaction gets them. */
    public Spaces.Rows oldest(Space space, List<Pattern> patterns, Limit limit) {
        if (!space.isUserTable()) {
            return transaction.spaces().oldest(space, patterns, limit);
        }
        writes.flush();
        table(space).rows.lockWhatIsFound();
        return table(space).rows.oldest(patterns, limit);
    }

    /** Changes whenever {@link #oldest} may have come to give other rows, those that were taken aside. */
    public long version(Space space) {
        return space.isUserTable() ? table(space).changedAt() : 0;
    }

    /** Whether writes to users' tables may have put tuples into spaces. */
    public boolean mayHaveFedSpaces() {
        return writes.spreadAt() > 0;
    }

    public void prefetch() {
        spaces.values().forEach(TupleCache::prefetch);
        tables.values().forEach(table -> table.tuples.prefetch());
    }

    public void add(Space space, List<Value> tuple) {
        TupleCache.Entry entry = cache(space).add(tuple);
        onUndo(() -> entry.gone = true);
    }

    /** See {@link TableWriteBuffer#put}. */
    public void putRow(Space table, List<Value> tuple, int turn, @Nullable Consumer<String> ifLast) {
        writes.put(table(table), tuple, turn, ifLast);
    }

    public void take(Space space, TupleCache.Entry entry) {
        entry.gone = true;
        if (space.isUserTable()) {
            writes.delete(table(space), entry);
        }
        onUndo(() -> cache(space).putBack(entry));
    }

    /** Notes what to do if the {@code atomic} block that is running fails. */
    public void onUndo(Runnable action) {
        if (atomicDepth > 0) {
            undo.add(action);
        }
    }

    public boolean isInAtomic() {
        return atomicDepth > 0;
    }

    /** Runs the work, and undoes all that it did if an instance's error ends it. */
    public int atomically(IntSupplier work) {
        int mark = undo.size();
        atomicDepth++;
        writes.beginBlock();
        try {
            int result = work.getAsInt();
            writes.endBlock(false);
            return result;
        } catch (StepFailure | TransactionBudget.OverLimit failed) {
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

    public void writeTables() {
        writes.flush();
    }

    /** @param snapshots learns the ids of the new rows that its loops have yet to visit */
    public void writeSpaces(SnapshotCache snapshots) {
        spaces.forEach((space, cache) -> {
            List<TupleCache.Entry> entries = cache.added();
            List<List<Value>> added = new ArrayList<>(entries.size());
            entries.forEach(entry -> added.add(entry.row.tuple()));
            setup.listener().changed(space, cache.removeTaken(), added);
            if (!added.isEmpty()) {
                snapshots.whileAdding(space, entries, () -> transaction.spaces().add(space, added));
            }
        });
    }
}
