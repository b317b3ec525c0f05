package io.klaimflow.system.turns;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Programs that read and write users' tables as people would write them, with a backlog and beside other writers. */
@SystemTest
class IsolationTest {
    private static final String DRAIN = "run p.klaim --drain ";
    private static final String COUNTER =
            "newloc(a : sql). newloc(counts : table(key k, n)). in(!k)@a. read(k, !n)@counts. out(k, n + 1)@counts";

    private final Workspace work;

    IsolationTest(Workspace work) {
        this.work = work;
    }

    private Database storeWith(Database.Kind kind, String... statements) throws SQLException {
        Database store = work.store(kind);
        for (String sql : statements) {
            store.execute(sql);
        }
        return store;
    }

    /** Only of the first column is it certain how it reads back. */
    @ParameterizedTest
    @CsvSource({"SQLITE, integer", "POSTGRES, integer", "SQLITE, real", "POSTGRES, double precision"})
    void aReadAndAnUpsertCountEveryTuple(Database.Kind kind, String type) throws SQLException {
        Database store = storeWith(
                kind,
                "CREATE TABLE counts (k integer PRIMARY KEY, n " + type + ")",
                "INSERT INTO counts VALUES (1, 0)");
        work.write("p.klaim", COUNTER);
        work.put("a", Stream.generate(() -> "1").limit(1000));

        work.klaim(DRAIN).succeeds();

        assertThat(store.number("SELECT n FROM counts")).isEqualTo(1000);
    }

    @ParameterizedTest
    @EnumSource
    void aTurnSeesWhatTheTableMadeOfEarlierRows(Database.Kind kind) throws SQLException {
        storeWith(kind, "CREATE TABLE prices (k text PRIMARY KEY, n numeric(9, 1))");
        work.write("p.klaim", """
        newloc(a : sql). newloc(log : sql). newloc(prices : table(key k, n)).
        in(!k, !n)@a. readall(_, !all)@prices. readall(str(k), !own)@prices. out(all, own)@log. out(k, n)@prices
        """);
        work.put("a", "[1, 0.26]", "[\"1\", 2]", "[1, 3]");

        work.klaim(DRAIN).succeeds();

        assertThat(work.get("log")).containsExactly("[[],[]]", "[[0.3],[0.3]]", "[[2],[2]]");
    }

    @Test
    void aTurnSeesWhatTriggersHaveMadeOfEarlierRows() throws SQLException {
        Database store = storeWith(
                Database.Kind.SQLITE,
                "CREATE TABLE sales (n integer)",
                "CREATE TABLE totals (n integer)",
                "INSERT INTO totals VALUES (0)");
        work.put("seen", "0");
        store.execute(
                "CREATE TRIGGER adds AFTER INSERT ON sales BEGIN UPDATE totals SET n = n + NEW.n; INSERT INTO space_seen (tuple) VALUES (json_array(NEW.n)); END");
        work.write("p.klaim", """
        newloc(a : sql). newloc(log : sql). newloc(seen : sql). newloc(sales : table(n)). newloc(totals : table(n)).
        in(!n)@a. read(!total)@totals. readall(!all)@seen. out(total, all)@log. out(n)@sales
        """);
        work.put("a", "1", "2", "3");

        work.klaim(DRAIN).succeeds();

        assertThat(work.get("log")).containsExactly("[0,[0]]", "[1,[0,1]]", "[3,[0,1,2]]");
    }

    @ParameterizedTest
    @EnumSource
    void anOlderVersionDoesNotOverwriteANewerOne(Database.Kind kind) throws SQLException {
        Database store = storeWith(
                kind,
                "CREATE TABLE subs (id integer PRIMARY KEY, v integer, status text)",
                "INSERT INTO subs VALUES (1, 1, 'new')");
        work.write("p.klaim", """
        newloc(a : sql). newloc(subs : table(key id, v, status)).
        in(!id, !v, !status)@a. read(id, !have, _)@subs. if v > have then out(id, v, status)@subs
        """);
        work.put("a", "[1, 3, \"ended\"]", "[1, 2, \"active\"]");

        work.klaim(DRAIN).succeeds();

        assertThat(store.column("SELECT v || status FROM subs")).containsExactly("3ended");
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, ''", "POSTGRES, ''", "POSTGRES, --lanes 4", "SQLITE, --no-fuse --guarantee at-least-once"})
    void inACopyTheLastChangeOfEachRowWins(Database.Kind kind, String flags) throws SQLException {
        work.store(kind);
        Database target = work.site("users", kind);
        target.execute("CREATE TABLE users (id integer PRIMARY KEY, n integer)");
        work.write("p.klaim", """
        newloc(a : sql). newloc(users : queue(key id, n)).
        in(!k, !n)@a. if n != null then out(k, n)@users else if inp(k, _)@users then Nil
        """);
        Random random = new Random(1);
        Map<Integer, Integer> rows = new TreeMap<>();
        work.put("a", IntStream.range(0, 2000).mapToObj(n -> {
            int key = random.nextInt(200);
            return "[" + key + "," + rows.compute(key, (unused, old) -> random.nextInt(3) == 0 ? null : n) + "]";
        }));

        Result run = work.klaim(DRAIN + "--batch 100 " + flags).succeeds();

        assertThat(target.column("SELECT id || '=' || n FROM users ORDER BY id"))
                .isEqualTo(rows.entrySet().stream().map(String::valueOf).toList());
        assertThat(run.err().contains("the triggers on a stay on one lane")).isEqualTo(flags.contains("--lanes"));
    }

    @Test
    void aTriggerThatFeedsOneWithAKeyStaysOnOneLane() {
        work.write("p.klaim", """
        newloc(raw : sql). newloc(clean : sql). newloc(outbox : sql). newloc(other : sql). newloc(done : sql).
        in(!k)@raw. out(k)@clean | in(!k)@clean. sleep(0). out(k)@outbox | in(!k)@outbox by(k). out(k)@done | in(!k)@other. out(k)@done
        """);

        assertThat(work.klaim("plan p.klaim --lanes 4").succeeds().lines().stream()
                        .filter(line -> line.contains("one lane")))
                .satisfiesExactly(line -> assertThat(line).contains("on raw "), line -> assertThat(line)
                        .contains("on clean "));
    }

    @ParameterizedTest
    @EnumSource
    void missedNightsChargeOnce(Database.Kind kind) throws SQLException {
        Database store = storeWith(
                kind,
                "CREATE TABLE subs (id integer PRIMARY KEY, due bigint)",
                "INSERT INTO subs VALUES (1, 0), (2, 0)");
        work.write("p.klaim", """
        newloc(nightly : clock("0 2 * * *", "UTC")). newloc(subs : table(key id, due)). newloc(charges : sql).
        in(!tick)@nightly. readall(!id, !due)@subs. each(i = range(0, len(id))).
        if due[i] <= tick then out(id[i], tick + 30d)@subs. out(id[i])@charges
        """);
        work.klaim(DRAIN + "--linger 0").succeeds();

        store.setClocks(Instant.now().minus(Duration.ofDays(3)));
        work.klaim(DRAIN + "--linger 0").succeeds();

        assertThat(work.get("charges")).containsExactly("[1]", "[2]");
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, false", "POSTGRES, false", "POSTGRES, true"})
    @Slow
    void anApplicationsOwnUpdatesAreNotLost(Database.Kind kind, boolean atomic) throws Exception {
        Database store = storeWith(
                kind, "CREATE TABLE counts (k integer PRIMARY KEY, n integer)", "INSERT INTO counts VALUES (1, 0)");
        work.write(
                "p.klaim",
                atomic
                        ? COUNTER.replace(
                                "read(k, !n)@counts. out(k, n + 1)@counts",
                                "atomic { if readp(k, !n)@counts then out(k, n + 1)@counts }")
                        : COUNTER);
        work.put("a", Stream.generate(() -> "1").limit(3000));

        CompletableFuture<Result> run = work.background(DRAIN + "--batch 10");
        long updates = 0;
        try (Connection connection = store.connect();
                Statement statement = connection.createStatement()) {
            while (!run.isDone()) {
                updates += statement.executeUpdate("UPDATE counts SET n = n + 1");
                // A writer that never lets go would shut the run out of a SQLite file.
                store.count("a");
            }
        }

        run.get().succeeds();
        assertThat(store.number("SELECT n FROM counts")).isEqualTo(3000 + updates);
    }

    /** No row is there at first, so only the table's lock keeps the two apart. */
    @Test
    void twoSpellingsOfOneTableHaveOneLock() throws Exception {
        Database store = storeWith(Database.Kind.POSTGRES, "CREATE TABLE counts (k integer PRIMARY KEY, n integer)");
        work.write("p.klaim", """
        newloc(a : sql). newloc(b : sql). newloc(counts : table(key k, n)). newloc(again : table(key k, n)).
          in(!k)@a. if readp(k, !n)@counts then out(k, n + 1)@counts else out(k, 1)@counts
        | in(!k)@b. if readp(k, !n)@again then out(k, n + 1)@again else out(k, 1)@again
        """);
        work.write("klaim.toml", "[sites.again]\ntable = 'public.COUNTS'");
        for (String space : List.of("a", "b")) {
            work.put(space, IntStream.range(0, 2000).mapToObj(String::valueOf));
        }

        work.klaim(DRAIN + "--batch 20").succeeds();

        assertThat(store.number("SELECT sum(n) FROM counts")).isEqualTo(4000);
    }

    @ParameterizedTest
    @EnumSource
    void aRefusedRowStopsItsInstanceThereAndNoOther(Database.Kind kind) throws SQLException {
        Database store = storeWith(
                kind,
                "CREATE TABLE orders (id integer PRIMARY KEY CHECK (id % 50 <> 7))",
                "CREATE TABLE lines (id integer REFERENCES orders)");
        work.write("p.klaim", """
        newloc(a : sql). newloc(log : sql). newloc(orders : table(id)). newloc(lines : table(id)).
        in(!id)@a. try { out(id + 1)@lines } catch(e) { out(id)@orders. out(id)@lines. out(id)@log }
        """);
        work.put("a", IntStream.range(0, 200).mapToObj(String::valueOf));

        work.klaim(DRAIN).exits(3);

        assertThat(work.get("log"))
                .isEqualTo(IntStream.range(0, 200)
                        .filter(id -> id % 50 != 7)
                        .mapToObj(id -> "[" + id + "]")
                        .toList());
        assertThat(store.number("SELECT count(*) FROM lines")).isEqualTo(196);
    }

    @ParameterizedTest
    @EnumSource
    void triggersOnOneQueueTakeItsRowsInTheirOrder(Database.Kind kind) throws SQLException {
        storeWith(
                kind,
                "CREATE TABLE jobs (id integer PRIMARY KEY, kind text)",
                "INSERT INTO jobs VALUES (30, 'a'), (10, 'b'), (20, 'other'), (40, 'b')");
        work.write("p.klaim", """
        newloc(jobs : queue(id, kind)). newloc(log : sql).
        in(!id, "a")@jobs. out(id)@log | in(!id, "b")@jobs. out(id)@log. out(id + 1, "a")@jobs
        """);

        work.klaim(DRAIN).succeeds();

        assertThat(work.get("log")).containsExactly("[10]", "[11]", "[30]", "[40]", "[41]");
    }

    @Test
    void aWaiterAtAnotherActionDoesNotComeBetweenAnOutAndAnIn() {
        work.write("p.klaim", """
        newloc(a : sql). newloc(s : sql). newloc(log : sql).
        in(!n)@a. if n == 0 then in("x")@s. out("waiter")@log else out("x")@s. in("x")@s. out(n)@log
        """);
        work.put("a", "0", "1", "2");

        work.klaim(DRAIN).succeeds();

        assertThat(work.get("log")).containsExactly("[1]", "[2]");
    }

    @Test
    void aRetryOnTheLatestTextMeetsANewCondition() throws IOException {
        try (WebServer billing = new WebServer(request -> WebServer.Response.of(402, "{}"))) {
            String program = "newloc(a : sql). newloc(billing : service). in(!amount)@a. %s out(amount)@billing";
            String run = DRAIN + "--site billing=" + billing.url();
            work.write("p.klaim", program.formatted(""));
            work.put("a", "5", "5000");
            work.klaim(run).exits(3);
            billing.answerWith(request -> WebServer.Response.of(200, "{}"));
            work.write("p.klaim", program.formatted("if amount > 1000 then"));
            work.klaim(run).succeeds();

            assertThat(work.klaim("dead retry --all --latest").err()).contains("now stands under `if amount > 1000`");
            work.klaim("dead retry --all --latest --new-key").succeeds();
            work.klaim(run).succeeds();

            assertThat(billing.requests().stream().skip(2).map(WebServer.Request::body))
                    .containsExactly("5000");
            assertThat(work.status().get("dead").asInt()).isZero();
        }
    }

    /** Hundreds of keys are found by a scan if the space is small, and by seeks if an old row lies far behind. */
    @ParameterizedTest
    @CsvSource({"SQLITE, 1", "SQLITE, 100000", "POSTGRES, 1", "POSTGRES, 100000"})
    void manyKeysFindTheirOldestMatchesHoweverTheyAreRead(Database.Kind kind, int firstId) throws SQLException {
        Database store = work.store(kind);
        work.write(
                "p.klaim",
                "newloc(a : sql). newloc(s : sql). newloc(b : sql). in(!k)@a. if inp(k, !n:int)@s then out(k, n)@b");
        work.put("s", "[0, -1]", "[1, \"no int\"]", "[2, 2, 2]");
        work.put("a", IntStream.range(0, 600).mapToObj(k -> "[" + k + "]"));
        if (firstId > 1) {
            store.execute(
                    kind == Database.Kind.SQLITE
                            ? "INSERT INTO space_s VALUES (" + firstId + ", '[null]')"
                            : "ALTER TABLE space_s ALTER id RESTART " + firstId);
        }
        work.put("s", IntStream.range(0, 1000).mapToObj(n -> "[" + n % 500 + ".0, " + n + "]"));

        work.klaim("run p.klaim --drain").succeeds();

        assertThat(work.get("b"))
                .isEqualTo(IntStream.range(0, 500)
                        .mapToObj(k -> "[" + k + "," + (k == 0 ? -1 : k) + "]")
                        .toList());
    }
}
