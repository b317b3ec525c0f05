package io.klaimflow.runtime.machine;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Page;
import io.klaimflow.runtime.store.Seek;
import io.klaimflow.runtime.store.Shelf;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

/**
 * The tables that a transaction has touched. What it does to spaces is written at the end. A user's table can refuse a row,
 * fill in defaults and set off triggers, so rows are put there at once, and all that was read of such tables is then read anew.
 */
final class Workspace {
    private record Opened(UserRows rows, SpaceCache cache) {}

    private record SpaceShelf(Spaces spaces, Space space) implements Shelf {
        @Override
        public List<Page<Spaces.Row>> find(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
            return spaces.find(space, shape, seeks, maxBytes);
        }

        @Override
        public void remove(List<Long> ids) {
            spaces.remove(space, ids);
        }
    }

    private final Transaction transaction;
    private final Setting setting;
    private final Budget budget;
    private final Map<Space, SpaceCache> spaces = new LinkedHashMap<>();
    private final Map<Space, Opened> tables = new LinkedHashMap<>();

    Workspace(Transaction transaction, Setting setting, Budget budget) {
        this.transaction = transaction;
        this.setting = setting;
        this.budget = budget;
    }

    SpaceCache of(Space space) {
        if (space.isUserTable()) {
            return open(space).cache();
        }
        SpaceCache cache = spaces.get(space);
        if (cache == null) {
            cache = new SpaceCache(new SpaceShelf(transaction.spaces(), space), budget);
            spaces.put(space, cache);
        }
        return cache;
    }

    private Opened open(Space table) {
        return tables.computeIfAbsent(table, unused -> {
            UserRows rows = transaction.rows(setting.territory().table(table));
            return new Opened(rows, new SpaceCache(rows, budget));
        });
    }

    void prefetch() {
        spaces.values().forEach(SpaceCache::prefetch);
        tables.values().forEach(table -> table.cache().prefetch());
    }

    /** See {@link UserRows#put}. */
    Map<Integer, String> put(Space table, List<List<Value>> tuples) {
        writeTables();
        return open(table).rows().put(tuples);
    }

    /** Runs work that puts rows into users' tables, and undoes what it did to those tables if it fails. */
    int allOrNothing(IntSupplier work) {
        writeTables();
        Transaction.Savepoint savepoint = transaction.savepoint();
        try {
            int result = work.getAsInt();
            savepoint.release();
            return result;
        } catch (Actions.Failed failed) {
            savepoint.rollBack();
            tables.values().forEach(table -> table.cache().forget());
            throw failed;
        }
    }

    void write() {
        writeTables();
        spaces.forEach((space, cache) -> {
            List<List<Value>> added = cache.added();
            setting.witness().changed(space, cache.removeTaken(), added);
            if (!added.isEmpty()) {
                transaction.spaces().add(space, added);
            }
        });
    }

    private void writeTables() {
        for (Opened table : tables.values()) {
            table.cache().removeTaken();
            table.cache().forget();
        }
    }
}
