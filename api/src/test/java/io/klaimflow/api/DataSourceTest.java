package io.klaimflow.api;

import static io.klaimflow.api.Formal.ANY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.core.BaseConnection;
import org.sqlite.SQLiteDataSource;

@Timeout(300)
class DataSourceTest {
    private static final Template ONE = Template.of(ANY);
    private static final Program RELAY = Program.compile("relay", """
            newloc(a : sql). newloc(b : sql). newloc(c : sql). newloc(echo : service).
            in(!n)@a. in(n)@b. out(n)@echo. in(!m)@echo. out(m)@c""");

    @TempDir
    Path folder;

    /** A pool of one that, unlike real ones, repairs nothing that a borrower has changed. */
    private static DataSource lending(Connection only) {
        Semaphore free = new Semaphore(1, true);
        Connection lent = proxy(Connection.class, (self, method, arguments) -> {
            if (method.getName().equals("close")) {
                free.release();
                return null;
            }
            try {
                return method.invoke(only, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
        return new SQLiteDataSource() {
            @Override
            public Connection getConnection() {
                free.acquireUninterruptibly();
                return lent;
            }
        };
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }

    @Test
    void aRemovalWhoseCommitIsCutOffHandsOverItsTuple() throws Exception {
        AtomicBoolean cutting = new AtomicBoolean();
        Database database = Database.Kind.POSTGRES.create(folder);
        try (Connection real = database.source().getConnection()) {
            Connection unreliable = proxy(Connection.class, (self, method, arguments) -> {
                Object result = method.invoke(real, arguments);
                if (!method.getName().equals("prepareStatement") || !arguments[0].equals("COMMIT")) {
                    return result;
                }
                return proxy(PreparedStatement.class, (commit, call, values) -> {
                    Object reply = call.invoke(result, values);
                    if (call.getName().equals("execute") && cutting.getAndSet(false)) {
                        Thread.currentThread().interrupt();
                        throw new SQLException("the reply was lost", "08006");
                    }
                    return reply;
                });
            });
            try (Klaimflow klaim = Klaimflow.builder(lending(unreliable)).open()) {
                Space space = klaim.space("main");
                space.out(Tuple.of(7));
                cutting.set(true);

                Throwable thrown = catchThrowable(() -> space.in(ONE, Duration.ZERO));

                assertThat(Thread.interrupted()).isTrue();
                assertThat(thrown).isInstanceOfSatisfying(InDoubtException.class, doubt -> assertThat(doubt.tuple())
                        .isEqualTo(Tuple.of(7)));
                assertThat(space.readp(ONE)).isEmpty();
            }
        }
    }

    private static HikariDataSource pool(Database database, int size) {
        HikariConfig config = new HikariConfig();
        config.setDataSource(database.source());
        config.setMaximumPoolSize(size);
        config.setAutoCommit(false);
        config.setConnectionTimeout(3000);
        return new HikariDataSource(config);
    }

    private static void relay(DataSource source) throws InterruptedException {
        List<Tuple> tuples = IntStream.range(0, 40).mapToObj(Tuple::of).toList();
        try (Klaimflow klaim = Klaimflow.builder(source)
                        .service("echo", (request, key) -> request)
                        .open();
                Run run = klaim.start(RELAY)) {
            klaim.space("a").outAll(tuples);
            run.drain();
            klaim.space("b").outAll(tuples);
            run.drain();
            assertThat(klaim.space("c").readAll(ONE, 99)).containsExactlyInAnyOrderElementsOf(tuples);
        }
    }

    private static List<Object> state(Connection connection) throws SQLException {
        List<Object> state = List.of(
                connection.unwrap(BaseConnection.class).getTransactionState(),
                connection.getAutoCommit(),
                connection.getNetworkTimeout(),
                connection.getTransactionIsolation(),
                connection.isReadOnly(),
                // Without those that loading a library, such as PL/pgSQL, defines.
                Database.value(
                        connection,
                        "SELECT string_agg(name || '=' || setting, ' ') FROM pg_settings WHERE name NOT LIKE '%.%'"),
                Database.value(
                        connection,
                        "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()"));
        if (!connection.getAutoCommit()) {
            connection.rollback();
        }
        return state;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void oneConnectionServesAWholeRunAndGoesBackAsItCame(boolean autoCommit) throws Exception {
        Database database = Database.postgres();
        try (Connection connection = database.source().getConnection()) {
            Database.execute(connection, "SET TimeZone = 'Asia/Tokyo'; SET application_name = 'shop'");
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            connection.setNetworkTimeout(Runnable::run, autoCommit ? 0 : 123_000);
            connection.setAutoCommit(autoCommit);
            List<Object> before = state(connection);
            DataSource source = lending(connection);

            relay(source);
            assertThat(state(connection)).isEqualTo(before);

            try (Klaimflow klaim = Klaimflow.open(source)) {
                Space space = klaim.space("a");
                database.execute("DROP TABLE space_a");
                assertThatThrownBy(() -> space.out(Tuple.of(1))).isInstanceOf(KlaimException.class);
                assertThatThrownBy(() -> space.readp(ONE)).isInstanceOf(KlaimException.class);
                assertThat(state(connection)).isEqualTo(before);
            }
        }
    }

    @Test
    void aSqliteDataSourceOnlyNamesTheFile() throws Exception {
        Database database = Database.Kind.SQLITE.create(folder);
        try (Connection connection = database.source().getConnection()) {
            Database.execute(connection, "PRAGMA synchronous = OFF");

            relay(lending(connection));

            assertThat(Database.value(connection, "PRAGMA synchronous")).isEqualTo("0");
            assertThat(Database.value(connection, "PRAGMA foreign_keys")).isEqualTo("0");
            assertThat(Database.value(connection, "SELECT count(*) FROM space_c"))
                    .isEqualTo("40");
        }
        SQLiteDataSource memory = new SQLiteDataSource();
        memory.setUrl("jdbc:sqlite::memory:");
        assertThatThrownBy(() -> Klaimflow.open(memory))
                .isInstanceOf(KlaimException.class)
                .hasMessageContaining("in memory");
    }

    @Test
    void aConnectionInSomebodysTransactionIsRefusedAndNotCommitted() throws SQLException {
        Database database = Database.postgres();
        database.execute("CREATE TABLE own (n integer)");
        try (Connection connection = database.begin();
                Klaimflow klaim = Klaimflow.open(lending(connection))) {
            Space space = klaim.space("a");
            Database.execute(connection, "INSERT INTO own VALUES (1)");

            assertThatThrownBy(() -> space.out(Tuple.of(1))).hasMessageContaining("in the middle of a transaction");

            assertThat(database.value("SELECT count(*) FROM own")).isEqualTo("0");
            connection.commit();
            assertThat(database.value("SELECT count(*) FROM own")).isEqualTo("1");
            assertThat(space.readp(ONE)).isEmpty();
        }
    }

    @Test
    void aRealPoolKeepsItsConnectionsAndTheStoreIsTheSameByItsUrl() throws Exception {
        Database database = Database.postgres();
        try (HikariDataSource pool = pool(database, 2)) {
            relay(pool);

            assertThat(pool.getHikariPoolMXBean().getActiveConnections()).isZero();
            assertThat(database.value("SELECT json FROM klaim_plan")).contains(database.url());
        }
    }

    @Test
    void aPoolThatHasRunDryIsAnOutageButItsLastConnectionCanStillAddTuples() throws Exception {
        try (HikariDataSource pool = pool(Database.postgres(), 1);
                Klaimflow klaim = Klaimflow.open(pool)) {
            Space space = klaim.space("a");
            try (Connection last = pool.getConnection()) {

                assertThatThrownBy(() -> space.readp(ONE)).isInstanceOf(OutageException.class);
                klaim.space("a").out(last, Tuple.of(1));
                last.commit();
            }
            assertThat(space.readp(ONE)).contains(Tuple.of(1));
        }
    }

    @Test
    void aLostConnectionIsReplacedAndThenAReplacedStoreIsNoticed() throws Exception {
        Database database = Database.postgres();
        try (HikariDataSource pool = pool(database, 1);
                Klaimflow klaim = Klaimflow.open(pool)) {
            Space space = klaim.space("a");
            disconnect(pool, database);
            space.out(Tuple.of(1));
            assertThat(space.readAll(ONE, 9)).hasSize(1);

            database.execute("UPDATE klaim_store SET id = 'another'");
            disconnect(pool, database);
            assertThatThrownBy(() -> space.out(Tuple.of(2))).hasMessageContaining("replaced");
        }
    }

    private static void disconnect(DataSource pool, Database database) throws SQLException {
        int pid;
        try (Connection connection = pool.getConnection()) {
            pid = connection.unwrap(BaseConnection.class).getBackendPID();
        }
        database.execute("SELECT pg_terminate_backend(" + pid + ", 60000)");
    }
}
