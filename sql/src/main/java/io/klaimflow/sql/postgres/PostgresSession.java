package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.dialect.PageBuilder;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.LongFunction;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/**
 * A connection to PostgreSQL. Every setting is local to a transaction, so that a pooler may lend the server's end to
 * others in between. The driver reads a whole result into memory, so limits are kept in SQL.
 */
final class PostgresSession extends Session {
    /** From about here on, COPY is worth its second round trip. */
    static final int COPY_ROWS = 32;

    private static final String APPLICATION = "klaimflow";

    private static final int SILENCE_SECONDS = 60;

    /** "klaimDDL" in ASCII. */
    private static final long SCHEMA_LOCK = 0x6b6c61696d44444cL;

    /** A queue's statistics are always wrong, so the planner is left one choice: the index that was made for the query. */
    private static final String PLAN_BY_INDEX = planner("off", "force_generic_plan");

    private static final String PLAN_BY_STATISTICS = planner("on", "force_custom_plan");

    /** What decides how a value is spelled as text. Left alone, the driver would set the JVM's time zone. */
    static final List<Map.Entry<String, String>> SPELLING = List.of(
            Map.entry("TimeZone", "UTC"),
            Map.entry("IntervalStyle", "iso_8601"),
            Map.entry("bytea_output", "hex"),
            Map.entry("extra_float_digits", "1"));

    private static final String SETTINGS = "SELECT " + local("jit", "off") + ", " + local("lock_timeout", "10s") + ", "
            + local("idle_in_transaction_session_timeout", "20s") + ", "
            + Sql.join(SPELLING, "", setting -> local(setting.getKey(), setting.getValue()) + ", ");

    /** Other databases rely on a commit being durable, so synchronous_commit is raised from off. Stricter levels stay. */
    private static final String BEGIN_WRITE = "BEGIN ISOLATION LEVEL READ COMMITTED; " + SETTINGS + PLAN_BY_INDEX
            + ", CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";

    /** A borrowed connection has its owner's name, under which {@link #END_FROZEN_WORKERS} would not find it. */
    private static final String BEGIN_BORROWED_WRITE = BEGIN_WRITE + ", " + local("application_name", APPLICATION);

    private static final String BEGIN_READ = "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY; " + SETTINGS;

    /** A worker that froze in the middle of a statement, such as a COPY, is not idle, and no timeout ends it. */
    private static final String END_FROZEN_WORKERS = """
            SELECT pg_terminate_backend(pid) FROM pg_stat_activity
            WHERE application_name = '%s' AND datname = current_database() AND usename = current_user
              AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
              AND query_start < now() - interval '20s'""".formatted(APPLICATION);

    private final QueueHeadCache queueHeads;
    private final int timeoutMillis;
    private final @Nullable BorrowedConnection borrowed;
    private final List<Runnable> onCommit = new ArrayList<>();

    private PostgresSession(
            Connection connection, String address, QueueHeadCache queueHeads, @Nullable BorrowedConnection borrowed)
            throws SQLException {
        super(connection, address);

        this.queueHeads = queueHeads;
        this.borrowed = borrowed;
        int own = connection.getNetworkTimeout();
        timeoutMillis = own == 0 && borrowed != null ? SILENCE_SECONDS * 1000 : own;
    }

    private static String local(String setting, String value) {
        return "set_config('" + setting + "', '" + value + "', true)";
    }

    private static String planner(String otherWays, String cacheMode) {
        List<String> ways = List.of("seqscan", "bitmapscan", "sort", "hashjoin", "mergejoin");
        return Sql.join(ways, ", ", way -> local("enable_" + way, otherWays)) + ", "
                + local("plan_cache_mode", cacheMode);
    }

    static Session open(PostgresUrl url, boolean create, QueueHeadCache queueHeads) {
        Properties properties = new Properties();
        properties.setProperty("ApplicationName", APPLICATION);
        properties.setProperty("connectTimeout", "10");
        properties.setProperty("socketTimeout", Integer.toString(SILENCE_SECONDS));
        properties.setProperty("tcpKeepAlive", "true");
        Optional.ofNullable(System.getenv("PGPASSWORD"))
                .ifPresent(password -> properties.setProperty("password", password));
        properties.putAll(url.parameters());
        try {
            Connection connection = Objects.requireNonNull(new Driver().connect(url.jdbcUrl(), properties));
            return new PostgresSession(connection, url.address(), queueHeads, null);
        } catch (SQLException e) {
            if (!create && PostgresErrors.NO_DATABASE.equals(e.getSQLState())) {
                throw new StoreException.Absent("there is no database at " + url.address());
            }
            throw PostgresErrors.classify(url.address(), e);
        }
    }

    static Session borrow(DataSource dataSource, String address, QueueHeadCache queueHeads) {
        try {
            Connection connection = dataSource.getConnection();
            try {
                return new PostgresSession(connection, address, queueHeads, BorrowedConnection.of(connection));
            } catch (SQLException | RuntimeException e) {
                try (connection) {
                    throw e;
                }
            }
        } catch (SQLException e) {
            throw PostgresErrors.dataSourceFailure(address, e);
        }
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
            prepare(borrowed == null ? BEGIN_WRITE : BEGIN_BORROWED_WRITE).execute();
        } else if (mode == Mode.DDL) {
            execute(BEGIN_WRITE + "; SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(" + SCHEMA_LOCK
                    + ")");
        }
    }

    /** In a read, each query is a transaction of its own, which takes one round trip with its settings. */
    @Override
    public <T> T query(String sql, ResultReader<T> reader, @Nullable Object... parameters) {
        return writes() ? super.query(sql, reader, parameters) : queryPlanned(PLAN_BY_INDEX, sql, reader, parameters);
    }

    /** A query on a table of the user's, whose indexes were not made for it. */
    <T> T queryByStatistics(String sql, ResultReader<T> reader, @Nullable Object... parameters) {
        return queryPlanned(PLAN_BY_STATISTICS, sql, reader, parameters);
    }

    /** Sends the planner's settings, the query and what undoes the settings in one round trip. */
    private <T> T queryPlanned(String plan, String sql, ResultReader<T> reader, @Nullable Object[] parameters) {
        String script = writes()
                ? "SELECT " + plan + "; " + sql + "; SELECT " + PLAN_BY_INDEX
                : BEGIN_READ + plan + "; " + sql + "; COMMIT";
        return call(() -> {
            PreparedStatement statement = prepare(script, parameters);
            statement.execute();
            for (int before = writes() ? 1 : 2; before > 0; before--) {
                statement.getMoreResults();
            }
            try (ResultSet result = statement.getResultSet()) {
                return reader.read(result);
            }
        });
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
        if (cause != null) {
            queueHeads.forget();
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
        return queueHeads.head(queue, firstAfter, this::writers, onCommit::add);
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
        if (items.size() < COPY_ROWS) {
            super.insertAll(table, columns, items, values);
        } else {
            requireWrite();
            String sql = "COPY " + table + " (" + String.join(", ", columns) + ") FROM STDIN";
            run(() -> PostgresCopy.rows(connection, sql, items, values));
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
