package io.klaimflow.sql;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.StoreException;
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

    private static final String SETTINGS = "SELECT "
            + String.join(
                    ", ",
                    local("jit", "off"),
                    local("lock_timeout", "10s"),
                    local("idle_in_transaction_session_timeout", "20s"),
                    Layout.joined(SPELLING, ", ", setting -> local(setting.getKey(), setting.getValue())))
            + ", ";

    /** A commit that another database relies on must last, so a server's "off" is raised. Stricter levels stay. */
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

    private final String address;
    private final Watermarks watermarks;
    private final int timeoutMillis;
    private final @Nullable Loan loan;
    private final List<Runnable> onCommit = new ArrayList<>();

    private PostgresSession(Connection connection, String address, Watermarks watermarks, @Nullable Loan loan)
            throws SQLException {
        super(connection, address);
        this.address = address;
        this.watermarks = watermarks;
        this.loan = loan;
        int own = connection.getNetworkTimeout();
        timeoutMillis = own == 0 && loan != null ? SILENCE_SECONDS * 1000 : own;
    }

    private static String local(String setting, String value) {
        return "set_config('" + setting + "', '" + value + "', true)";
    }

    private static String planner(String otherWays, String cacheMode) {
        return String.join(
                ", ",
                local("enable_seqscan", otherWays),
                local("enable_bitmapscan", otherWays),
                local("enable_sort", otherWays),
                local("enable_hashjoin", otherWays),
                local("enable_mergejoin", otherWays),
                local("plan_cache_mode", cacheMode));
    }

    static Session open(PostgresUrl url, boolean create, Watermarks watermarks) {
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
            return new PostgresSession(connection, url.address(), watermarks, null);
        } catch (SQLException e) {
            if (!create && PostgresErrors.NO_DATABASE.equals(e.getSQLState())) {
                throw new StoreException.Absent("there is no database at " + url.address());
            }
            throw PostgresErrors.classify(url.address(), e);
        }
    }

    static Session borrow(DataSource lender, String address, Watermarks watermarks) {
        try {
            return Loan.take(lender, loan -> new PostgresSession(loan.connection(), address, watermarks, loan));
        } catch (SQLException e) {
            throw DataSources.failure(address, e);
        }
    }

    @Override
    boolean isBorrowed() {
        return loan != null;
    }

    @Override
    Object line() {
        return loan == null ? super.line() : loan.line();
    }

    @Override
    void release(Collection<PreparedStatement> prepared) throws SQLException {
        if (loan == null) {
            super.release(prepared);
        } else {
            loan.end(prepared);
        }
    }

    @Override
    void adopt() {
        String encoding = first("SHOW server_encoding", row -> row.getString(1)).orElseThrow();
        if (!encoding.equals("UTF8")) {
            throw refusal("a store needs a database in UTF8, and this one is in " + encoding);
        }
    }

    @Override
    void begin(Access access) throws SQLException {
        onCommit.clear();
        connection.setNetworkTimeout(Runnable::run, access == Access.DEFINE ? 0 : timeoutMillis);
        if (access == Access.WRITE) {
            prepare(loan == null ? BEGIN_WRITE : BEGIN_BORROWED_WRITE).execute();
        } else if (access == Access.DEFINE) {
            execute(BEGIN_WRITE + "; SET LOCAL statement_timeout = 0; SELECT pg_advisory_xact_lock(" + SCHEMA_LOCK
                    + ")");
        }
    }

    /** In a read, each query is a transaction of its own, which takes one round trip with its settings. */
    @Override
    <T> T query(String sql, Reader<T> reader, @Nullable Object... parameters) {
        return writes()
                ? super.query(sql, reader, parameters)
                : between(BEGIN_READ + PLAN_BY_INDEX, 2, sql, "COMMIT", reader, parameters);
    }

    /** A query on a table of the user's, whose indexes were not made for it. */
    <T> T queryByStatistics(String sql, Reader<T> reader, @Nullable Object... parameters) {
        return writes()
                ? between("SELECT " + PLAN_BY_STATISTICS, 1, sql, "SELECT " + PLAN_BY_INDEX, reader, parameters)
                : between(BEGIN_READ + PLAN_BY_STATISTICS, 2, sql, "COMMIT", reader, parameters);
    }

    private <T> T between(
            String before,
            int statementsBefore,
            String sql,
            String after,
            Reader<T> reader,
            @Nullable Object[] parameters) {
        return call(() -> {
            PreparedStatement statement = prepare(before + "; " + sql + "; " + after, parameters);
            statement.execute();
            for (int i = 0; i < statementsBefore; i++) {
                statement.getMoreResults();
            }
            try (ResultSet result = statement.getResultSet()) {
                return reader.read(result);
            }
        });
    }

    @Override
    void commit() throws SQLException {
        if (writes()) {
            prepare("COMMIT").execute();
        }
        onCommit.forEach(Runnable::run);
    }

    @Override
    void rollback(@Nullable StoreException cause) throws SQLException {
        if (cause != null) {
            watermarks.forget();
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
    StoreException classify(SQLException e) {
        return PostgresErrors.classify(address, e);
    }

    @Override
    Optional<String> objection(SQLException e) {
        return PostgresErrors.objection(e);
    }

    @Override
    String locked() {
        return writes() ? " FOR UPDATE" : "";
    }

    @Override
    String lockedOrSkipped() {
        return writes() ? " FOR UPDATE SKIP LOCKED" : "";
    }

    /** Cuts a query's rows off after the one whose column {@code size} passes a budget, which is the last parameter. */
    static String withinBytes(String columns, String sql) {
        return "SELECT " + columns + " FROM (SELECT *, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS spent FROM ("
                + sql + ") AS found) AS summed WHERE spent <= ?";
    }

    @Override
    <T> List<T> limited(String sql, Limit limit, Reader<T> row, Object... parameters) {
        return list(withinBytes("*", sql), row, append(parameters, limit.rows(), limit.bytes()));
    }

    @Override
    <T> List<Page<T>> seek(String sql, List<Seek<String>> seeks, long maxBytes, Filter<T> row) {
        if (seeks.isEmpty()) {
            return List.of();
        }
        String joined = "SELECT answer.*, seek.ordinal FROM unnest(?::text[], ?::bigint[], ?::integer[])"
                + " WITH ORDINALITY AS seek (key, after_id, wanted, ordinal), LATERAL (" + sql
                + " LIMIT seek.wanted) AS answer";
        Reader<List<Page<T>>> pages = result -> {
            Pager<T> pager = new Pager<>(seeks, maxBytes);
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
    OptionalLong head(Object queue, LongFunction<OptionalLong> firstAfter) {
        return watermarks.head(queue, firstAfter, this::writers, onCommit::add);
    }

    private Watermarks.Writers writers() {
        return first(
                        "SELECT txid_snapshot_xmin(txid_current_snapshot()), txid_current_if_assigned()",
                        row -> new Watermarks.Writers(row.getLong(1), row.getLong(2)))
                .orElseThrow();
    }

    @Override
    <T> void insertAll(String table, List<String> columns, List<T> items, Function<T, @Nullable Object[]> values) {
        if (items.size() < COPY_ROWS) {
            super.insertAll(table, columns, items, values);
        } else {
            requireWrite();
            String sql = "COPY " + table + " (" + String.join(", ", columns) + ") FROM STDIN";
            run(() -> PostgresCopy.rows(connection, sql, items, values));
        }
    }

    @Override
    List<Long> nextIds(String table, int count) {
        return list(
                "SELECT nextval((SELECT pg_get_serial_sequence(?, 'id')::regclass)) FROM generate_series(1, ?)",
                row -> row.getLong(1),
                table,
                count);
    }

    @Override
    int deleteScattered(String table, String column, List<Long> ids) {
        Object array = ids.stream().mapToLong(Long::longValue).toArray();
        return update("DELETE FROM " + table + " WHERE " + column + " = ANY (?)", array);
    }
}
