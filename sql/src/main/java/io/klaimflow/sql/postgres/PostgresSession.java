package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.dialect.PageBuilder;
import io.klaimflow.sql.dialect.Pipeline;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.dialect.WriteListener;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * A connection to PostgreSQL. Every setting is local to a transaction, so that a pooler may lend the server's end to
 * others in between. The driver reads a whole result into memory, so limits are kept in SQL.
 */
final class PostgresSession extends Session {
    /** From about here on, COPY is worth its second round trip. */
    static final int COPY_ROWS = 32;

    /** Each sequence of statements is prepared as one, so long ones would crowd the others out. */
    private static final int MOST_UNSENT = 8;

    static final String APPLICATION = "klaimflow";
    static final int SILENCE_SECONDS = 60;

    /** With more than 64 subtransactions in one transaction, every snapshot on the server gets slow. */
    private static final int SAVEPOINTS = 48;

    /** "klaimDDL" in ASCII. */
    private static final long SCHEMA_LOCK = 0x6b6c61696d44444cL;

    /** A queue's statistics are always wrong, so the planner is left one choice: the index that was made for the query. */
    private static final String PLAN_BY_INDEX = planner("off", "force_generic_plan");

    private static final String PLAN_BY_STATISTICS = planner("on", "force_custom_plan");

    /** A cursor is read to its end about as often as for one row. */
    private static final String PLAN_CURSOR = PLAN_BY_STATISTICS + ", " + local("cursor_tuple_fraction", "0.5");

    /** What decides how a value is spelled as text. Left alone, the driver would set the JVM's time zone. */
    static final List<Map.Entry<String, String>> SPELLING = List.of(
            Map.entry("TimeZone", "UTC"),
            Map.entry("IntervalStyle", "iso_8601"),
            Map.entry("bytea_output", "hex"),
            Map.entry("extra_float_digits", "1"));

    private static final String SPELL =
            Sql.join(SPELLING, ", ", setting -> local(setting.getKey(), setting.getValue()));

    private static final String BEGIN_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED";
    private static final String BEGIN_READ = BEGIN_WRITE + " READ ONLY";
    private static final String SETTINGS = local("jit", "off") + ", " + local("lock_timeout", "10s");

    /**
     * Other databases rely on a commit being durable, so synchronous_commit is raised from off. Stricter levels stay. Under another
     * name, {@link #END_FROZEN_WORKERS} would not find the connection.
     */
    private static final String WRITE_SETTINGS = String.join(
            ", ",
            PLAN_BY_INDEX,
            SPELL,
            local("idle_in_transaction_session_timeout", "20s"),
            local("application_name", APPLICATION),
            "CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END");

    /** A worker that froze in the middle of a statement, such as a COPY, is not idle, and no timeout ends it. */
    private static final String END_FROZEN_WORKERS = """
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE application_name = '%s' AND datname = current_database() AND usename = current_user
              AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
              AND query_start < now() - interval '20s'""".formatted(APPLICATION);

    /** What all sessions of one database share. */
    record Shared(String address, Optional<String> searchPath, QueueHeadCache queueHeads, ServerClock clock) {
        Shared(String address, Optional<String> searchPath) {
            this(address, searchPath, new QueueHeadCache(System::nanoTime), new ServerClock());
        }
    }

    private final Shared shared;
    private final String settings;
    private final String writeSettings;
    private final int timeoutMillis;
    private final @Nullable BorrowedConnection borrowed;
    private final List<Runnable> onCommit = new ArrayList<>();
    private Pipeline unsent = new Pipeline();
    private int openCursors;

    private PostgresSession(Connection connection, Shared shared, @Nullable BorrowedConnection borrowed)
            throws SQLException {
        super(connection, shared.address());
        this.shared = shared;
        settings = "SELECT " + SETTINGS + ", "
                + shared.searchPath()
                        .map(path -> local("search_path", path) + ", ")
                        .orElse("");
        writeSettings = settings + WRITE_SETTINGS;
        this.borrowed = borrowed;
        int own = connection.getNetworkTimeout();
        timeoutMillis = own == 0 && borrowed != null ? SILENCE_SECONDS * 1000 : own;
    }

    private static String local(String setting, String value) {
        return "set_config('" + setting + "', " + PostgresDialect.literal(value) + ", true)";
    }

    private static String planner(String otherWays, String cacheMode) {
        List<String> ways = List.of("seqscan", "bitmapscan", "sort", "hashjoin", "mergejoin");
        return Sql.join(ways, ", ", way -> local("enable_" + way, otherWays)) + ", "
                + local("plan_cache_mode", cacheMode);
    }

    static Session open(Connection connection, Shared shared) {
        try {
            return new PostgresSession(connection, shared, null);
        } catch (SQLException closed) {
            throw PostgresErrors.classify(shared.address(), closed);
        }
    }

    static Session borrow(DataSource dataSource, Shared shared) {
        try {
            Connection connection = dataSource.getConnection();
            try {
                return new PostgresSession(connection, shared, BorrowedConnection.of(connection));
            } catch (SQLException | RuntimeException e) {
                try (connection) {
                    throw e;
                }
            }
        } catch (SQLException e) {
            throw PostgresErrors.dataSourceFailure(shared.address(), e);
        }
    }

    @Override
    public long nowMillis() {
        return shared.clock().nowMillis(this);
    }

    @Override
    public Optional<WriteListener> listen() {
        return PostgresListener.on(this);
    }

    @Override
    protected int savepointLimit() {
        return SAVEPOINTS;
    }

    @Override
    public boolean isBorrowed() {
        return borrowed != null;
    }

    @Override
    public Object physicalConnection() {
        return borrowed == null ? super.physicalConnection() : borrowed.physical();
    }

    @Override
    protected void release(Collection<PreparedStatement> prepared) throws SQLException {
        if (borrowed == null) {
            super.release(prepared);
        } else {
            borrowed.end(prepared);
        }
    }

    @Override
    public void prepareDatabase() {
        String encoding = first("SHOW server_encoding", row -> row.getString(1)).orElseThrow();
        if (!encoding.equals("UTF8")) {
            throw refusal("a store needs a database in UTF8, and this one is in " + encoding);
        }
    }

    @Override
    protected void begin(Mode mode) throws SQLException {
        onCommit.clear();
        connection.setNetworkTimeout(Runnable::run, mode == Mode.DDL ? 0 : timeoutMillis);
        if (mode == Mode.WRITE) {
            unsent.add(BEGIN_WRITE).add(writeSettings);
        } else if (mode == Mode.DDL) {
            execute(BEGIN_WRITE + "; " + writeSettings
                    + "; SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(" + SCHEMA_LOCK + ")");
        }
    }

    @Override
    public void send(String sql, @Nullable Object... parameters) {
        requireWrite();
        if (unsent.add(sql, parameters).size() >= MOST_UNSENT) {
            run(this::flush);
        }
    }

    @Override
    protected void flush() throws SQLException {
        if (unsent.size() > 0) {
            takeUnsent().execute(this, 0);
        }
    }

    private Pipeline takeUnsent() {
        Pipeline taken = unsent;
        unsent = new Pipeline();
        return taken;
    }

    @Override
    public int update(String sql, @Nullable Object... parameters) {
        requireWrite();
        Pipeline all = takeUnsent().add(sql, parameters);
        return call(() -> all.execute(this, all.size() - 1).getUpdateCount());
    }

    /** In a read, each query is a transaction of its own, which takes one round trip with its settings, unless a cursor is open. */
    @Override
    public <T> T query(String sql, ResultReader<T> reader, @Nullable Object... parameters) {
        return writes()
                ? read(takeUnsent().add(sql, parameters), 0, reader)
                : queryPlanned(PLAN_BY_INDEX, sql, reader, parameters);
    }

    /** A query on a table of the user's, whose indexes were not made for it. */
    <T> T queryByStatistics(String sql, ResultReader<T> reader, @Nullable Object... parameters) {
        return queryPlanned(writes() ? PLAN_BY_STATISTICS : PLAN_BY_STATISTICS + ", " + SPELL, sql, reader, parameters);
    }

    /** Sends the planner's settings, the query and what undoes the settings in one round trip. */
    private <T> T queryPlanned(String plan, String sql, ResultReader<T> reader, @Nullable Object[] parameters) {
        Pipeline all = writes() || openCursors > 0
                ? takeUnsent().add("SELECT " + plan).add(sql, parameters).add("SELECT " + PLAN_BY_INDEX)
                : new Pipeline()
                        .add(BEGIN_READ)
                        .add(settings + plan)
                        .add(sql, parameters)
                        .add("COMMIT");
        return read(all, 1, reader);
    }

    /** @param after how many statements follow the query */
    private <T> T read(Pipeline all, int after, ResultReader<T> reader) {
        return call(() -> {
            try (ResultSet result = all.execute(this, all.size() - 1 - after).getResultSet()) {
                return reader.read(result);
            }
        });
    }

    /**
     * Gives the reader a cursor's name and a script that declares it, which the reader must run. In a read the script begins a
     * transaction that lasts as long as the cursor, so that a pooler keeps to one server.
     */
    void withCursor(String query, BiConsumer<String, String> reader) {
        boolean begins = !writes() && openCursors == 0;
        String name = "klaim_cursor_" + openCursors++;
        try {
            reader.accept(
                    name,
                    (begins ? BEGIN_READ + "; " + settings + SPELL + ", " : "SELECT ") + PLAN_CURSOR + "; DECLARE "
                            + name + " NO SCROLL CURSOR FOR " + query + "; SELECT " + PLAN_BY_INDEX);
        } finally {
            openCursors--;
            // After a refused write with no savepoint, the server takes nothing but the rollback.
            if (call(() -> connection.unwrap(BaseConnection.class).getTransactionState()) == TransactionState.OPEN) {
                execute(begins ? "COMMIT" : "CLOSE " + name);
            }
        }
    }

    /** How many results the newest cursor's script has. */
    int cursorResults() {
        return !writes() && openCursors == 1 ? 4 : 3;
    }

    boolean hasInfiniteNumerics() {
        return call(() -> connection.getMetaData().getDatabaseMajorVersion()) >= 14;
    }

    @Override
    protected void commit() throws SQLException {
        if (writes()) {
            prepare("COMMIT").execute();
        }
        onCommit.forEach(Runnable::run);
    }

    @Override
    protected void rollback(@Nullable StoreException cause) throws SQLException {
        unsent = new Pipeline();
        if (cause != null) {
            shared.queueHeads().forget();
        }
        if (writes() || cause != null) {
            prepare("ROLLBACK").execute();
        }
        if (cause != null
                && cause.getCause() instanceof SQLException e
                && PostgresErrors.LOCK_TIMEOUT.equals(e.getSQLState())) {
            prepare(END_FROZEN_WORKERS).execute();
        }
    }

    @Override
    protected StoreException classify(SQLException e) {
        return PostgresErrors.classify(address, e);
    }

    @Override
    protected Optional<String> rowError(SQLException e) {
        return PostgresErrors.rowError(e);
    }

    @Override
    public String locked() {
        return writes() ? " FOR UPDATE" : "";
    }

    /** Cuts a query's rows off after the one whose column {@code size} passes a budget, which is the last parameter. */
    static String withinBytes(String columns, String sql) {
        return "SELECT " + columns + " FROM (SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS spent FROM ("
                + sql + ") AS found) AS summed WHERE spent <= ?";
    }

    @Override
    public <T> List<T> listUpTo(String sql, Limit limit, ResultReader<T> row, Object... parameters) {
        return list(withinBytes("*", sql + " LIMIT ?"), row, Sql.append(parameters, limit.rows(), limit.bytes()));
    }

    @Override
    public <T> List<Page<T>> seek(SeekQuery query, List<Seek<String>> seeks, long maxBytes, SeekReader<T> row) {
        if (seeks.isEmpty()) {
            return List.of();
        }
        String joined = "SELECT answer.*, seek.ordinal FROM unnest(?::text[], ?::bigint[], ?::integer[])"
                + " WITH ORDINALITY AS seek (key, after_id, wanted, ordinal), LATERAL ("
                + query.sql("seek.key", "seek.after_id")
                + " LIMIT seek.wanted) AS answer";
        ResultReader<List<Page<T>>> pages = result -> {
            PageBuilder<T> pager = new PageBuilder<>(seeks, maxBytes);
            int ordinal = result.findColumn("ordinal");
            while (result.next()) {
                int seek = result.getInt(ordinal) - 1;
                pager.add(seek, result.getLong(1), result.getLong(2), row.read(seek, result));
            }
            return pager.pages();
        };
        return query(
                withinBytes("*", joined),
                pages,
                seeks.stream().map(Seek::key).toArray(String[]::new),
                seeks.stream().mapToLong(Seek::afterId).toArray(),
                seeks.stream().mapToInt(Seek::rows).toArray(),
                Math.max(0, maxBytes));
    }

    @Override
    public OptionalLong head(Object queue, LongFunction<OptionalLong> firstAfter) {
        return shared.queueHeads().head(queue, firstAfter, this::writers, onCommit::add);
    }

    private QueueHeadCache.Writers writers() {
        return first(
                        "SELECT txid_snapshot_xmin(txid_current_snapshot()), txid_current_if_assigned()",
                        row -> new QueueHeadCache.Writers(row.getLong(1), row.getLong(2)))
                .orElseThrow();
    }

    @Override
    public <T> void insertAll(
            String table, List<String> columns, List<T> items, Function<T, @Nullable Object[]> values) {
        requireWrite();
        if (items.size() >= COPY_ROWS) {
            run(() -> PostgresInserts.copy(connection, table, columns, items, values));
        } else if (!items.isEmpty()) {
            PostgresInserts.send(
                    this, table, columns, items.stream().map(values).toList());
        }
    }

    @Override
    public List<Long> nextIds(String table, int count) {
        return list(
                "SELECT nextval((SELECT pg_get_serial_sequence(?, 'id')::regclass)) FROM generate_series(1, ?)",
                row -> row.getLong(1),
                table,
                count);
    }

    @Override
    protected int deleteScattered(String table, String column, List<Long> ids) {
        Object array = ids.stream().mapToLong(Long::longValue).toArray();
        return update("DELETE FROM " + table + " WHERE " + column + " = ANY (?)", array);
    }
}
