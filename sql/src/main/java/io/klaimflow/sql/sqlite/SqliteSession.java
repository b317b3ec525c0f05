package io.klaimflow.sql.sqlite;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.dialect.PageBuilder;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.dialect.WriteListener;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.sqlite.BusyHandler;
import org.sqlite.JDBC;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteOpenMode;

/** A connection to a SQLite file. Rows are read as they are stepped to, so a limit is kept by stopping. */
final class SqliteSession extends Session {
    /** Follows {@code LIMIT ?}. SQLite plans with a bare parameter there, and so compiles the query anew each time that it is bound. */
    static final String UNPLANNED = " + 0";

    private static final long BUSY_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

    /** SQLite has no queue for its lock. Other programs try for it every 100 ms, and would miss a shorter pause. */
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(110);

    private static final long TURN_NANOS = TimeUnit.MILLISECONDS.toNanos(2500);

    /** A read of a file that is gone loses nothing, and an idle run would spend much of its time on checking. */
    private static final long FILE_CHECK_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final int ROWS_PER_INSERT = 64;

    private long turnBegan = System.nanoTime();
    private long lockFreed = turnBegan;
    private long lockTaken = turnBegan;
    private long fileChecked = turnBegan;
    private long heldNanos;
    private boolean hasWritten;
    private final OpenFile file;
    private @Nullable OpenFile log;

    private SqliteSession(Connection connection, Path file) {
        super(connection, file.toString());
        this.file = OpenFile.of(file);
    }

    static SqliteSession open(Path file, boolean create, boolean isDurable) {
        if (!create && Files.notExists(file)) {
            throw new StoreException.Absent("there is no store at " + file);
        }
        SQLiteConfig config = new SQLiteConfig();
        config.setGetGeneratedKeys(false);
        // The driver locks the connection around each call already.
        config.setOpenMode(SQLiteOpenMode.NOMUTEX);
        if (!create) {
            config.resetOpenMode(SQLiteOpenMode.CREATE);
        }
        SQLiteConnection connection;
        try {
            // As a URI, since the driver takes what follows a ? in a plain path for settings.
            connection = JDBC.createConnection(JDBC.PREFIX + file.toUri(), config.toProperties());
        } catch (SQLException e) {
            throw SqliteErrors.classify(file.toString(), e);
        }
        // Transactions are begun as SQL. This only stops the driver from trying to begin one after each statement.
        connection.getConnectionConfig().setAutoCommit(false);
        SqliteSession session = new SqliteSession(connection, file);
        try {
            session.run(() -> BusyHandler.setHandler(connection, new PollingBusyHandler()));
            session.run(() -> org.sqlite.Function.create(connection, SqliteDoubles.NAME, new SqliteDoubles()));
            session.execute("PRAGMA synchronous = " + (isDurable ? "FULL" : "OFF"));
            session.execute("PRAGMA foreign_keys = ON");
            session.execute("PRAGMA cache_size = -32768");
            session.execute("PRAGMA wal_autocheckpoint = 4096");
            session.execute("PRAGMA journal_size_limit = 67108864");
            return session;
        } catch (StoreException e) {
            session.close();
            throw e;
        }
    }

    /** Waits for the file's lock, trying far more often than SQLite's own handler. */
    private static final class PollingBusyHandler extends BusyHandler {
        private long began;

        @Override
        protected int callback(int earlierCalls) {
            if (earlierCalls == 0) {
                began = System.nanoTime();
            }
            return waitOn(began) ? 1 : 0;
        }
    }

    private static boolean waitOn(long began) {
        LockSupport.parkNanos(POLL_NANOS);
        return System.nanoTime() - began < BUSY_NANOS && !Thread.currentThread().isInterrupted();
    }

    @Override
    public void prepareDatabase() {
        String encoding = first("PRAGMA encoding", row -> row.getString(1)).orElseThrow();
        if (!encoding.equals("UTF-8")) {
            throw refusal("a store needs a database in UTF-8, and this one is in " + encoding);
        }
        run(() -> {
            // Two connections that both switch would deadlock, so SQLite fails one without asking the busy handler.
            long began = System.nanoTime();
            while (true) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute("PRAGMA journal_mode = WAL");
                    return;
                } catch (SQLException e) {
                    if (SqliteErrors.code(e) != SQLiteErrorCode.SQLITE_BUSY || !waitOn(began)) {
                        throw e;
                    }
                }
            }
        });
    }

    @Override
    protected void begin(Mode mode) throws SQLException {
        if (mode != Mode.READ || System.nanoTime() - fileChecked > FILE_CHECK_NANOS) {
            file.requireInPlace();
            fileChecked = System.nanoTime();
        }
        if (mode == Mode.READ) {
            prepare("BEGIN").execute();
        } else {
            if (!hasWritten) {
                // The one writer makes the look-ups, and each that misses the cache costs a system call.
                execute("PRAGMA cache_size = -131072");
                hasWritten = true;
            }
            letOthersIn();
            prepare("BEGIN IMMEDIATE").execute();
            lockTaken = System.nanoTime();
            log = log == null ? file.log() : log;
        }
    }

    /**
     * Pauses after 2.5 s of nearly constant writing, so that other programs can get the file's lock. No pause is needed if
     * the lock was free for a quarter of that time, since one of their retries will have found it free.
     */
    private void letOthersIn() {
        long turnNanos = System.nanoTime() - turnBegan;
        boolean wasOftenFree = turnNanos - heldNanos >= Math.max(PAUSE_NANOS, turnNanos / 4);
        if (turnNanos > TURN_NANOS && !wasOftenFree) {
            while (System.nanoTime() - lockFreed < PAUSE_NANOS) {
                LockSupport.parkNanos(POLL_NANOS);
            }
        }
        if (wasOftenFree || System.nanoTime() - lockFreed >= PAUSE_NANOS) {
            turnBegan = System.nanoTime();
            heldNanos = 0;
        }
    }

    @Override
    protected void commit() throws SQLException {
        end("COMMIT");
        if (writes() && log != null) {
            // Only now is it certain that the commit went where the next process will look.
            file.requireInPlace();
            log.requireInPlace();
        }
    }

    @Override
    protected void rollback(@Nullable StoreException cause) throws SQLException {
        end("ROLLBACK");
    }

    private void end(String sql) throws SQLException {
        prepare(sql).execute();
        if (writes()) {
            lockFreed = System.nanoTime();
            heldNanos += lockFreed - lockTaken;
        }
    }

    @Override
    protected StoreException classify(SQLException e) {
        return SqliteErrors.classify(address, e);
    }

    @Override
    protected Optional<String> rowError(SQLException e) {
        return SqliteErrors.rowError(e);
    }

    @Override
    public long nowMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public Optional<WriteListener> listen() {
        return Optional.of(new SqliteListener(this));
    }

    @Override
    public long schemaVersion() {
        return singleLong("PRAGMA schema_version");
    }

    @Override
    public <T> List<T> listUpTo(String sql, Limit limit, ResultReader<T> row, Object... parameters) {
        ResultReader<List<T>> upToLimit = result -> {
            List<T> rows = new ArrayList<>();
            for (long bytes = 0; bytes <= limit.bytes() && result.next(); bytes += result.getLong(2)) {
                rows.add(row.read(result));
            }
            return rows;
        };
        return query(sql + " LIMIT ?" + UNPLANNED, upToLimit, Sql.append(parameters, limit.rows()));
    }

    @Override
    public <T> List<Page<T>> seek(SeekQuery query, List<Seek<String>> seeks, long maxBytes, SeekReader<T> row) {
        return call(new SqliteSeeks<>(this, query, seeks, row, new PageBuilder<>(seeks, maxBytes))::pages);
    }

    /** Each statement has a cost of its own, most of all where it must update the table's highest id. */
    @Override
    public <T> void insertAll(
            String table, List<String> columns, List<T> items, Function<T, @Nullable Object[]> values) {
        String sql = Sql.insertion(table, columns, ROWS_PER_INSERT);
        int from = 0;
        for (; from + ROWS_PER_INSERT <= items.size(); from += ROWS_PER_INSERT) {
            @Nullable Object[] parameters = new Object[ROWS_PER_INSERT * columns.size()];
            for (int i = 0; i < ROWS_PER_INSERT; i++) {
                System.arraycopy(values.apply(items.get(from + i)), 0, parameters, i * columns.size(), columns.size());
            }
            update(sql, parameters);
        }
        super.insertAll(table, columns, items.subList(from, items.size()), values);
    }

    @Override
    public List<Long> nextIds(String table, int count) {
        long last = firstLong("SELECT seq FROM sqlite_sequence WHERE name = ?", table)
                .orElse(0);
        return LongStream.rangeClosed(last + 1, last + count).boxed().toList();
    }

    @Override
    protected int deleteScattered(String table, String column, List<Long> ids) {
        return update(
                "DELETE FROM " + table + " WHERE " + column + " IN (SELECT value FROM json_each(?))", ids.toString());
    }
}
