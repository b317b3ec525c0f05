package io.klaimflow.sql.dialect;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * One connection, used by one thread at a time. Its first failure is final: the database may have ended the transaction
 * silently, so nothing more runs and nothing commits, even if the caller swallowed the exception.
 */
public abstract class Session implements AutoCloseable {
    public enum Mode {
        READ,
        WRITE,
        /** Changes the schema. Such transactions run one at a time, and have no timeout. */
        DDL
    }

    public interface SqlCall<T> {
        T call() throws SQLException;
    }

    public interface ResultReader<T> {
        T read(ResultSet result) throws SQLException;
    }

    /** Builds a query that selects id and size first, is ordered by id and has no LIMIT. */
    public interface SeekQuery {
        /** The arguments are SQL expressions for the seek's key, as text, and for the id after which it starts. */
        String sql(String key, String afterId);
    }

    public interface SeekReader<T> {
        /** The row, or null if it is no answer to the seek with this index. */
        @Nullable
        T read(int seek, ResultSet row) throws SQLException;
    }

    /**
     * Orders by id in a way that only an index on this very expression can serve. Given the plain id, a planner may walk
     * the primary key past any number of rows that do not match.
     */
    public static final String INDEXED_ID = "(id + 0)";

    public final Connection connection;
    protected final String address;
    private final StatementCache statements;
    private Mode mode = Mode.READ;

    /** Those that were set and not undone. */
    private int savepoints;

    private Runnable onManySavepoints = () -> {};
    private @Nullable StoreException failure;

    protected Session(Connection connection, String address) {
        this.connection = connection;
        this.address = address;
        statements = new StatementCache(connection);
    }

    /** Checks and sets what a store needs of the whole database. It runs outside a transaction, and may write. */
    public abstract void prepareDatabase();

    protected abstract void begin(Mode mode) throws SQLException;

    protected abstract void commit() throws SQLException;

    /** @param cause the database's failure, if that is why */
    protected abstract void rollback(@Nullable StoreException cause) throws SQLException;

    protected abstract StoreException classify(SQLException e);

    /** The database's message, if the error is about one row's data, as a constraint violation is. */
    protected abstract Optional<String> rowError(SQLException e);

    /** See {@link Transaction#nowMillis}. */
    public abstract long nowMillis();

    /** Nothing if this connection cannot hear of writes. */
    public abstract Optional<WriteListener> listen();

    /** Changes whenever an index comes or goes, if a query can fail for that. */
    public long schemaVersion() {
        return 0;
    }

    /** How many savepoints one transaction can keep without harm to the database. */
    protected int savepointLimit() {
        return Integer.MAX_VALUE;
    }

    /** See {@link Transaction#onManySavepoints}. */
    public final void onManySavepoints(Runnable action) {
        onManySavepoints = action;
    }

    /** The clause that locks a query's rows. It is empty in a read, and if the database has no row locks. */
    public String locked() {
        return "";
    }

    /** Like {@link #locked}, but the query skips rows that another transaction has locked. */
    public final String lockedOrSkipped() {
        return locked().isEmpty() ? "" : locked() + " SKIP LOCKED";
    }

    /** Runs a query that selects id and size first and has no LIMIT, and reads rows up to the limit. */
    public abstract <T> List<T> listUpTo(String sql, Limit limit, ResultReader<T> row, Object... parameters);

    /** Runs the query for each seek; see {@link Spaces#find}. */
    public abstract <T> List<Page<T>> seek(SeekQuery query, List<Seek<String>> seeks, long maxBytes, SeekReader<T> row);

    /**
     * The id at the head of a queue, which is empty only if the queue is.
     *
     * @param queue equal for calls about the same rows
     * @param firstAfter gives the lowest id above the one that it is given
     */
    public OptionalLong head(Object queue, LongFunction<OptionalLong> firstAfter) {
        return firstAfter.apply(Seek.START);
    }

    /**
     * Like {@link #head}, but gives the id after which a later query must begin. Beginning at the head would miss a row that commits below it
     * meanwhile, and so let its writer's next row overtake it.
     */
    public final OptionalLong start(Object queue, LongFunction<OptionalLong> firstAfter) {
        long[] start = {Seek.START};
        OptionalLong head = head(queue, afterId -> {
            start[0] = afterId;
            return firstAfter.apply(afterId);
        });
        return head.isEmpty() ? head : OptionalLong.of(start[0]);
    }

    protected abstract int deleteScattered(String table, String column, List<Long> ids);

    /** Ids for new rows of a table whose ids are never used again, in ascending order. The rows must be added next. */
    public abstract List<Long> nextIds(String table, int count);

    public final boolean writes() {
        return mode != Mode.READ;
    }

    final boolean failed() {
        return failure != null;
    }

    public final <T> T transact(Mode wanted, Function<Session, T> work) {
        mode = wanted;
        savepoints = 0;
        boolean committed = false;
        try {
            run(() -> begin(wanted));
            T result = work.apply(this);
            run(this::commit);
            committed = true;
            return result;
        } finally {
            // It would keep the transaction's instances in memory.
            onManySavepoints = () -> {};
            if (!committed) {
                abandon();
            }
        }
    }

    public final Transaction.Savepoint savepoint() {
        requireWrite();
        int before = savepoints++;
        if (savepoints > savepointLimit()) {
            onManySavepoints.run();
        }
        String name = "klaim_" + savepoints;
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
                savepoints = before;
            }
        };
    }

    private void abandon() {
        try {
            rollback(failure);
        } catch (SQLException e) {
            // The exception on its way up says more. A failed session is closed, which rolls back too.
            failure = classify(e);
        }
    }

    /** Runs a write in a savepoint. If a row is refused, it undoes the write and gives the reason; the transaction goes on. */
    public final Optional<String> attempt(SqlAction action) {
        Transaction.Savepoint before = savepoint();
        Optional<String> cause = rowErrorOf(action);
        if (cause.isEmpty()) {
            before.release();
            return cause;
        }
        undoRefused(before, cause.get());
        return cause;
    }

    /** Goes back to the savepoint after a row was refused, which a trigger can make impossible. */
    public final void undoRefused(Transaction.Savepoint before, String cause) {
        try {
            before.rollBack();
        } catch (StoreException.Setup e) {
            failure = new StoreException.Setup(
                    address + ": a row was refused (" + cause
                            + "), and could not be undone alone. Does a trigger use RAISE(ROLLBACK), where RAISE(ABORT) would do?",
                    e);
            throw failure;
        }
    }

    /** Like {@link #attempt}, but without a savepoint, so nothing is undone. */
    public final Optional<String> rowErrorOf(SqlAction action) {
        return call(() -> {
            try {
                action.run();
                return Optional.empty();
            } catch (SQLException e) {
                String rowError = rowError(e).orElseThrow(() -> e);
                // After some errors, SQLite's driver cannot run the statement again.
                statements.discardLatest();
                return Optional.of(rowError);
            }
        });
    }

    public final <T> T call(SqlCall<T> call) {
        if (failure != null) {
            throw failure;
        }
        try {
            flush();
            return call.call();
        } catch (SQLException e) {
            failure = classify(e);
            throw failure;
        }
    }

    public interface SqlAction {
        void run() throws SQLException;
    }

    public final void run(SqlAction action) {
        call(() -> {
            action.run();
            return true;
        });
    }

    /** Runs SQL that has no parameters and is not worth keeping prepared. */
    public final void execute(String sql) {
        run(() -> {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.execute(sql);
            }
        });
    }

    public final void requireWrite() {
        if (!writes()) {
            throw new IllegalStateException("a read cannot change the store");
        }
    }

    /** A write whose count nobody needs. It may travel with the next statement, and then its error is that one's. */
    public void send(String sql, @Nullable Object... parameters) {
        update(sql, parameters);
    }

    /** Runs what {@link #send} has kept back. */
    protected void flush() throws SQLException {}

    public int update(String sql, @Nullable Object... parameters) {
        requireWrite();
        return call(() -> {
            PreparedStatement statement = prepare(sql, parameters);
            int changed = statement.executeUpdate();
            statement.clearParameters();
            return changed;
        });
    }

    /** Gives the whole result to the reader. */
    public <T> T query(String sql, ResultReader<T> reader, @Nullable Object... parameters) {
        return call(() -> {
            try (ResultSet result = prepare(sql, parameters).executeQuery()) {
                return reader.read(result);
            }
        });
    }

    public final <T> List<T> list(String sql, ResultReader<T> row, @Nullable Object... parameters) {
        return query(sql, each(row), parameters);
    }

    public static <T> ResultReader<List<T>> each(ResultReader<T> row) {
        return result -> {
            List<T> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(row.read(result));
            }
            return rows;
        };
    }

    public final <T> Optional<T> first(String sql, ResultReader<T> row, @Nullable Object... parameters) {
        return query(sql, result -> result.next() ? Optional.of(row.read(result)) : Optional.empty(), parameters);
    }

    public final OptionalLong firstLong(String sql, @Nullable Object... parameters) {
        return query(
                sql, result -> result.next() ? OptionalLong.of(result.getLong(1)) : OptionalLong.empty(), parameters);
    }

    public final long singleLong(String sql, @Nullable Object... parameters) {
        return firstLong(sql, parameters).orElseThrow();
    }

    public final boolean hasRows(String sql, @Nullable Object... parameters) {
        return query(sql, ResultSet::next, parameters);
    }

    /** The first column of each row. */
    public final List<String> strings(String sql, @Nullable Object... parameters) {
        return list(sql, row -> row.getString(1), parameters);
    }

    /** Adds a row for each item, with ids in this order. */
    public <T> void insertAll(
            String table, List<String> columns, List<T> items, Function<T, @Nullable Object[]> values) {
        updateAll(Sql.insertion(table, columns, 1), items, values);
    }

    /** Runs the statement for each item without waiting in between, and gives how many rows each run has changed. */
    public final <T> int[] updateAll(String sql, List<T> items, Function<T, @Nullable Object[]> values) {
        requireWrite();
        if (items.isEmpty()) {
            return new int[0];
        }
        return call(() -> {
            PreparedStatement statement = prepare(sql);
            for (T item : items) {
                StatementCache.bind(statement, values.apply(item));
                statement.addBatch();
            }
            int[] changed = statement.executeBatch();
            statement.clearBatch();
            return changed;
        });
    }

    /** Deletes those of the rows that exist, and counts them. */
    public final int delete(String table, String column, List<Long> ids) {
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
    public final void deleteAll(String table, List<Long> ids) {
        if (delete(table, "id", ids) != ids.size()) {
            throw stale("another writer removed a row of " + table + " first");
        }
    }

    /** The transaction was built on a read that no longer holds, and cannot commit. */
    public final StoreException stale(String reason) {
        failure = new StoreException.Outage(address + ": " + reason, null);
        return failure;
    }

    public final StoreException refusal(String reason) {
        return new StoreException.Setup(address + ": " + reason, null);
    }

    public final PreparedStatement prepare(String sql, @Nullable Object... parameters) throws SQLException {
        PreparedStatement statement = statements.get(sql);
        StatementCache.bind(statement, parameters);
        return statement;
    }

    /** Whether the connection belongs to the user's pool, and must be returned after each transaction. */
    public boolean isBorrowed() {
        return false;
    }

    /** The driver's own connection, without any wrapper that a pool has put around it. */
    public Object physicalConnection() {
        return connection;
    }

    /** Lets go of the connection. */
    protected void release(Collection<PreparedStatement> prepared) throws SQLException {
        connection.close();
    }

    @Override
    public final void close() {
        try {
            release(statements.all());
        } catch (SQLException e) {
            // Whatever was not committed is gone with the connection, and nobody can do more about it.
            failure = classify(e);
        }
    }
}
