package io.klaimflow.sql;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One connection, used by one thread at a time. Its first failure is final: a database may have ended the transaction
 * without a word, so nothing more runs and nothing commits, even if the caller swallowed the exception.
 */
abstract class Session implements AutoCloseable {
    enum Access {
        READ,
        WRITE,
        /** Changes the schema: one at a time, and for as long as it takes. */
        DEFINE
    }

    interface Call<T> {
        T call() throws SQLException;
    }

    interface Reader<T> {
        T read(ResultSet result) throws SQLException;
    }

    interface Filter<T> {
        /** The row, or null if it is no answer to the seek with this index. */
        @Nullable
        T read(int seek, ResultSet row) throws SQLException;
    }

    /**
     * Orders by id in a way that only an index on this very expression can serve. Given the plain id, a planner may walk
     * the primary key past any number of rows that do not match.
     */
    static final String INDEXED_ID = "(id + 0)";

    private static final int CACHED_STATEMENTS = 256;

    final Connection connection;
    private final String address;
    private final Map<String, PreparedStatement> statements = new LinkedHashMap<>(16, 0.75f, true);
    private Access access = Access.READ;
    private String latestSql = "";
    private int savepoints;
    private @Nullable StoreException failure;

    Session(Connection connection, String address) {
        this.connection = connection;
        this.address = address;
    }

    /** Checks and sets what a store needs of the whole database. It runs outside a transaction, and may write. */
    abstract void adopt();

    abstract void begin(Access access) throws SQLException;

    abstract void commit() throws SQLException;

    /** @param cause the database's failure, if that is why */
    abstract void rollback(@Nullable StoreException cause) throws SQLException;

    abstract StoreException classify(SQLException e);

    /** The cause, if the error is a table's objection to one row's data. */
    abstract Optional<String> objection(SQLException e);

    /** The end of a query whose rows stay locked, if this transaction writes. */
    abstract String locked();

    /** The same, passing over rows that another transaction has locked. */
    abstract String lockedOrSkipped();

    /**
     * Reads rows up to the limit.
     *
     * @param sql gives id and size first, and has {@code LIMIT ?} as its last parameter, which is not among those given
     */
    abstract <T> List<T> limited(String sql, Limit limit, Reader<T> row, Object... parameters);

    /**
     * Runs a query for each seek; see {@link Spaces#find}.
     *
     * @param sql gives id and size first, is ordered by id, has no limit, and names the seek by {@link Dialect.Words}
     */
    abstract <T> List<Page<T>> seek(String sql, List<Seek<String>> seeks, long maxBytes, Filter<T> row);

    /**
     * The id at the head of a queue, which is empty only if the queue is.
     *
     * @param queue equal for calls about the same rows
     * @param firstAfter gives the lowest id above the one that it is given
     */
    abstract OptionalLong head(Object queue, LongFunction<OptionalLong> firstAfter);

    abstract int deleteScattered(String table, String column, List<Long> ids);

    /** Ids for new rows of a table whose ids are never used again, in ascending order. The rows must be added next. */
    abstract List<Long> nextIds(String table, int count);

    final boolean writes() {
        return access != Access.READ;
    }

    final boolean failed() {
        return failure != null;
    }

    final <T> T transact(Access wanted, Function<Session, T> work) {
        access = wanted;
        savepoints = 0;
        boolean committed = false;
        try {
            run(() -> begin(wanted));
            T result = work.apply(this);
            run(this::commit);
            committed = true;
            return result;
        } finally {
            if (!committed) {
                abandon();
            }
        }
    }

    private void abandon() {
        try {
            rollback(failure);
        } catch (SQLException e) {
            // The exception on its way up says more. A failed session is closed, which rolls back too.
            failure = classify(e);
        }
    }

    final Transaction.Savepoint savepoint() {
        requireWrite();
        String name = "klaim_" + ++savepoints;
        execute("SAVEPOINT " + name);
        return new Transaction.Savepoint() {
            @Override
            public void release() {
                execute("RELEASE " + name);
            }

            @Override
            public void rollBack() {
                execute("ROLLBACK TO " + name);
                release();
            }
        };
    }

    /** Runs an action whose data a table may object to. It is undone then, the cause is given, and the transaction goes on. */
    final Optional<String> attempt(Action action) {
        Transaction.Savepoint before = savepoint();
        Optional<String> cause = objectionTo(action);
        if (cause.isEmpty()) {
            before.release();
            return cause;
        }
        try {
            before.rollBack();
            return cause;
        } catch (StoreException.Setup e) {
            failure = new StoreException.Setup(
                    address + ": a row was refused (" + cause.get()
                            + "), and could not be undone alone. Does a trigger use RAISE(ROLLBACK), where RAISE(ABORT) would do?",
                    e);
            throw failure;
        }
    }

    /** Runs an action, and gives a table's objection to its data. What the action has done until then is not undone. */
    final Optional<String> objectionTo(Action action) {
        return call(() -> {
            try {
                action.run();
                return Optional.empty();
            } catch (SQLException e) {
                String objection = objection(e).orElseThrow(() -> e);
                // After some errors, SQLite's driver cannot run the statement again.
                PreparedStatement spent = statements.remove(latestSql);
                if (spent != null) {
                    spent.close();
                }
                return Optional.of(objection);
            }
        });
    }

    final <T> T call(Call<T> call) {
        if (failure != null) {
            throw failure;
        }
        try {
            return call.call();
        } catch (SQLException e) {
            failure = classify(e);
            throw failure;
        }
    }

    interface Action {
        void run() throws SQLException;
    }

    final void run(Action action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    /** Runs SQL that has no parameters and is not worth keeping prepared. */
    final void execute(String sql) {
        run(() -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.execute(sql);
            }
        });
    }

    final void requireWrite() {
        if (!writes()) {
            throw new IllegalStateException("a read cannot change the store");
        }
    }

    final int update(String sql, @Nullable Object... parameters) {
        requireWrite();
        return call(() -> {
            PreparedStatement statement = prepare(sql, parameters);
            int changed = statement.executeUpdate();
            statement.clearParameters();
            return changed;
        });
    }

    /** Gives the whole result to the reader. */
    <T> T query(String sql, Reader<T> reader, @Nullable Object... parameters) {
        return call(() -> {
            try (ResultSet result = prepare(sql, parameters).executeQuery()) {
                return reader.read(result);
            }
        });
    }

    final <T> List<T> list(String sql, Reader<T> row, @Nullable Object... parameters) {
        return query(sql, each(row), parameters);
    }

    static <T> Reader<List<T>> each(Reader<T> row) {
        return result -> {
            List<T> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(row.read(result));
            }
            return rows;
        };
    }

    final <T> Optional<T> first(String sql, Reader<T> row, @Nullable Object... parameters) {
        return query(sql, result -> result.next() ? Optional.of(row.read(result)) : Optional.empty(), parameters);
    }

    final OptionalLong firstLong(String sql, @Nullable Object... parameters) {
        return query(
                sql, result -> result.next() ? OptionalLong.of(result.getLong(1)) : OptionalLong.empty(), parameters);
    }

    /** Adds a row for each item, with ids in this order. */
    <T> void insertAll(String table, List<String> columns, List<T> items, Function<T, @Nullable Object[]> values) {
        updateAll(insertion(table, columns, 1), items, values);
    }

    /** Runs the statement for each item without waiting in between, and gives how many rows each run has changed. */
    final <T> int[] updateAll(String sql, List<T> items, Function<T, @Nullable Object[]> values) {
        requireWrite();
        if (items.isEmpty()) {
            return new int[0];
        }
        return call(() -> {
            PreparedStatement statement = prepare(sql);
            for (T item : items) {
                bind(statement, values.apply(item));
                statement.addBatch();
            }
            int[] changed = statement.executeBatch();
            statement.clearBatch();
            return changed;
        });
    }

    static String insertion(String table, List<String> columns, int rows) {
        String row = "(?" + ", ?".repeat(columns.size() - 1) + ")";
        return "INSERT INTO " + table + " (" + String.join(", ", columns) + ") VALUES " + row
                + (", " + row).repeat(rows - 1);
    }

    /** Deletes those of the rows that are there, and counts them. */
    final int delete(String table, List<Long> ids) {
        return delete(table, "id", ids);
    }

    final int delete(String table, String column, List<Long> ids) {
        if (ids.isEmpty()) {
            return 0;
        }
        long first = ids.get(0);
        for (int i = 1; i < ids.size(); i++) {
            if (ids.get(i) != first + i) {
                return deleteScattered(table, column, ids);
            }
        }
        return update("DELETE FROM " + table + " WHERE " + column + " BETWEEN ? AND ?", first, ids.get(ids.size() - 1));
    }

    /** Deletes the rows, which must all be there. */
    final void deleteAll(String table, List<Long> ids) {
        if (delete(table, ids) != ids.size()) {
            throw stale("another writer removed a row of " + table + " first");
        }
    }

    /** The transaction was built on a read that no longer holds, and cannot commit. */
    final StoreException stale(String reason) {
        failure = new StoreException.Outage(address + ": " + reason, null);
        return failure;
    }

    final StoreException refusal(String reason) {
        return new StoreException.Setup(address + ": " + reason, null);
    }

    final PreparedStatement prepare(String sql, @Nullable Object... parameters) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        latestSql = sql;
        if (statement == null) {
            if (statements.size() == CACHED_STATEMENTS) {
                Iterator<PreparedStatement> leastRecent = statements.values().iterator();
                leastRecent.next().close();
                leastRecent.remove();
            }
            statement = connection.prepareStatement(sql);
            statements.put(sql, statement);
        }
        bind(statement, parameters);
        return statement;
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] parameters) throws SQLException {
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
    }

    static Object[] append(Object[] parameters, Object... more) {
        Object[] all = Arrays.copyOf(parameters, parameters.length + more.length);
        System.arraycopy(more, 0, all, parameters.length, more.length);
        return all;
    }

    /** Whether the connection is another's, who wants it back after each transaction. */
    boolean isBorrowed() {
        return false;
    }

    /** The same object for all sessions on one connection to the database. */
    Object line() {
        return connection;
    }

    /** Lets go of the connection. */
    void release(Collection<PreparedStatement> prepared) throws SQLException {
        connection.close();
    }

    @Override
    public final void close() {
        try {
            release(statements.values());
        } catch (SQLException e) {
            // Whatever was not committed is gone with the connection, and nobody can do more about it.
            failure = classify(e);
        }
    }
}
