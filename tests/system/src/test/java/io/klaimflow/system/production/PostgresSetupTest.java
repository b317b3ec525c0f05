package io.klaimflow.system.production;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What an administrator may have done to a database, and what each error then leads to. */
@SystemTest
class PostgresSetupTest {
    private static final String DRAIN = "run p.klaim --drain ";

    private final Workspace work;
    private final Database store;

    PostgresSetupTest(Workspace work) {
        this.work = work;
        store = work.store(Kind.POSTGRES);
    }

    private void copyInto(String columns) throws SQLException {
        store.execute("CREATE TABLE t (" + columns + ")");
        work.write("p.klaim", "newloc(a : sql). newloc(t : table(v)). in(!v)@a. out(v)@t");
    }

    private void putNumbers(int count) {
        work.put("a", IntStream.range(0, count).mapToObj(Integer::toString));
    }

    private int dead() {
        return work.status().required("dead").asInt();
    }

    @Test
    void aSchemaThatComesFirstOnTheSearchPathHidesNoStore() throws SQLException {
        work.write("p.klaim", "newloc(a : sql). out(1)@a");
        work.klaim(DRAIN).succeeds();
        store.execute("CREATE SCHEMA AUTHORIZATION postgres");
        work.write("p.klaim", "newloc(a : sql). newloc(b : sql). out(1)@a | in(1)@b. in(2)@b");

        work.klaim(DRAIN).succeeds();

        assertThat(work.get("a")).containsExactly("[1]");
        assertThat(store.column("SELECT relname FROM pg_class WHERE relnamespace = 'postgres'::regnamespace"))
                .isEmpty();
    }

    @Test
    void theSchemaOfAnOrmsUrlIsUsedButMakesNoSecondStore() throws SQLException {
        store.execute("CREATE SCHEMA k; CREATE SCHEMA other");

        work.klaimAlone("put a --tuple [1] --store " + store.url() + "?schema=k")
                .succeeds();
        assertThat(store.number("SELECT count(*) FROM k.space_a")).isOne();

        work.klaimAlone("put a --tuple [1] --store " + store.url()).succeeds();

        work.klaimAlone("put a --tuple [1] --store " + store.url() + "?search_path=other,k")
                .succeeds();
        assertThat(store.number("SELECT count(*) FROM k.space_a")).isEqualTo(2);
        for (String query : List.of("?schema=other", "?search_path=other", "")) {
            work.export("PGOPTIONS", query.isEmpty() ? "-c search_path=other" : "");
            assertThat(work.klaimAlone("put a --tuple [1] --store " + store.url() + query)
                            .exits(1)
                            .err())
                    .contains("there is a store in the schema public");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ltree    | a.b  | a..b
            tsquery  | a    | a & &
            hstore   | a=>1 | a=>
            regclass | t    | missing
            """)
    void aValueThatItsTypeRefusesIsOneDeadLetter(String type, String good, String bad) throws SQLException {
        store.execute("CREATE EXTENSION ltree; CREATE EXTENSION hstore");
        copyInto("v " + type);
        work.put("a", Stream.of(good, bad, good).map(value -> '"' + value + '"'));

        work.klaim(DRAIN).exits(3);

        assertThat(dead()).isOne();
        assertThat(store.number("SELECT count(*) FROM t")).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--no-fuse"})
    void aBatchThatOutlastsTheStatementTimeoutShrinks(String flags) throws SQLException {
        store.execute("""
                CREATE TABLE jobs (id integer PRIMARY KEY); INSERT INTO jobs SELECT generate_series(1, 600);
                CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.002); RETURN OLD; END';
                CREATE TRIGGER audit BEFORE DELETE ON jobs FOR EACH ROW EXECUTE FUNCTION slow();
                ALTER DATABASE %s SET statement_timeout = '1s'""".formatted(store.name().substring(1)));
        work.write("p.klaim", "newloc(jobs : queue(id)). newloc(a : sql). in(!id)@jobs. out(id)@a");

        assertThat(work.klaim(DRAIN + flags).succeeds().err()).contains("statement timeout");

        assertThat(work.get("a")).hasSize(600).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(strings = {"AS integer", "AS bigint"})
    void aSequenceThatRunsOutStopsTheRunAndKillsNothing(String sequence) throws SQLException {
        copyInto("id serial PRIMARY KEY, v integer");
        store.execute("ALTER SEQUENCE t_id_seq " + sequence + " RESTART 2147483645");
        putNumbers(50);

        assertThat(work.klaim(DRAIN).exits(1).err()).contains("widen");
        assertThat(dead()).isZero();

        store.execute("ALTER TABLE t ALTER id TYPE bigint; ALTER SEQUENCE t_id_seq AS bigint");
        work.klaim(DRAIN).succeeds();
        assertThat(store.number("SELECT count(*) FROM t")).isEqualTo(50);
    }

    /** Each subtransaction that wrote has an id of its own, which its rows carry. */
    @ParameterizedTest
    @ValueSource(strings = {"out(v)@t", "atomic { out(v)@t. out(v)@b }"})
    void noTransactionHasMoreSubtransactionsThanTheServerCaches(String write) throws SQLException {
        store.execute("CREATE TABLE t (v integer CHECK (v % 50 <> 7), top bigint DEFAULT txid_current())");
        work.write("p.klaim", "newloc(a : sql). newloc(b : sql). newloc(t : table(v)). in(!v)@a. " + write);
        putNumbers(1000);

        work.klaim(DRAIN).exits(3);

        assertThat(dead()).isEqualTo(20);
        assertThat(store.number("SELECT count(*) FROM t")).isEqualTo(980);
        assertThat(store.number(
                        "SELECT max(n) FROM (SELECT count(DISTINCT xmin::text) AS n FROM t GROUP BY top) AS each"))
                .isLessThanOrEqualTo(64);
    }

    @Test
    @Timeout(50)
    @Slow
    void aHostThatAcceptsConnectionsAndSaysNothingIsPassedOver() throws IOException {
        try (ServerSocket frozen = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            String url = store.url().replace("@", "@127.0.0.1:" + frozen.getLocalPort() + ",");

            work.klaimAlone("put a --tuple [1] --store", url + "?connect_timeout=2&socketTimeout=600\n")
                    .succeeds();
        }
        assertThat(work.get("a")).containsExactly("[1]");
    }

    @Test
    void aDatabaseThatAcceptsNoConnectionsForNowIsAnOutage() throws Exception {
        Database other = Database.on(Postgres.shared());
        String allow = "ALTER DATABASE " + store.name().substring(1) + " ALLOW_CONNECTIONS ";
        other.execute(allow + false);
        Child run = work.spawn(DRAIN.replace("p.klaim", work.write("p.klaim", "newloc(a : sql). out(1)@a")));
        run.runsUntil("it waits", () -> run.err().contains("trying again"));

        other.execute(allow + true);

        run.result().succeeds();
    }

    @Test
    void libpqsOwnStringAndVariablesReachTheDatabase() throws SQLException {
        String database = store.name().substring(1);
        work.export("PGPORT", Integer.toString(Postgres.shared().port()));
        work.export("PGUSER", "postgres");

        work.klaimAlone("put a --tuple [1] --store", "host=127.0.0.1 dbname=" + database + " password=unused")
                .succeeds();

        assertThat(store.count("a")).isOne();
        assertThat(work.klaimAlone("put a --tuple [1] --store sqlite:shop.db").status())
                .isPositive();
        assertThat(work.folder()).isEmptyDirectory();
    }
}
