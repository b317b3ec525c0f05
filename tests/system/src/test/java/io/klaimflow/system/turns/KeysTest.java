package io.klaimflow.system.turns;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Json;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code by} promises through failures, edits and an operator's commands. */
@SystemTest
class KeysTest {
    private static final String DRAIN = "run p.klaim --drain ";
    private static final String SPACES = "newloc(a : sql). newloc(gate : sql). newloc(log : sql).\n";
    private static final String GATED = SPACES + "in(!k, !n)@a by(k). in(n)@gate. out(k, n)@log";

    private final Workspace work;

    KeysTest(Workspace work) {
        this.work = work;
    }

    private int count(String what) {
        return work.status().required(what).asInt();
    }

    /** A killed run may have sent a call whose reply it never stored, so an event may come twice in a row, with one key. */
    @ParameterizedTest
    @EnumSource
    @Slow
    void aReceiverThatOftenFailsGetsEachKeysEventsInOrder(Database.Kind kind) throws Exception {
        int keys = 40;
        int events = 50;
        Random random = new Random(1);
        Map<Integer, List<Integer>> received = new ConcurrentHashMap<>();
        try (WebServer hook = new WebServer(request -> {
            if (random.nextInt(20) == 0) {
                return WebServer.Response.of(500, "");
            }
            JsonNode event = Json.parse(request.body());
            received.computeIfAbsent(event.get(0).asInt(), key -> Collections.synchronizedList(new ArrayList<>()))
                    .add(event.get(1).asInt());
            return WebServer.Response.of(200, "");
        })) {
            Database store = work.store(kind);
            Database outbox = work.site("outbox", kind);
            work.write(
                    "p.klaim",
                    "newloc(outbox : sql). newloc(hook : service). in(!customer, !n)@outbox by(customer). out(customer, n)@hook");
            work.write("klaim.toml", "[sites.hook]\nurl = '%s'\nbackoff = '20ms'".formatted(hook.url()));
            work.put("outbox", IntStream.range(0, keys * events).mapToObj(i -> "[" + i % keys + "," + i / keys + "]"));

            for (int lanes : List.of(1, 4, 2, 3, 1)) {
                int before = hook.requests().size();

                Child run = work.spawn("run p.klaim --lanes " + lanes);
                run.runsUntil(
                        "more events have been sent", () -> hook.requests().size() > before + 250);
                assertThat(run.kill()).isEqualTo(Child.KILLED);
                store.endLeases();
            }
            work.klaim(DRAIN + "--lanes 4").succeeds();

            assertThat(received).hasSize(keys).allSatisfy((key, numbers) -> {
                assertThat(numbers).isSorted();
                assertThat(numbers.stream().distinct()).hasSize(events);
            });
            assertThat(hook.requests().stream()
                            .map(request -> List.of(request.key(), request.body()))
                            .distinct())
                    .hasSize(keys * events);
            assertThat(outbox.number("SELECT count(*) FROM klaim_key")).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeadLetterKeepsItsKeyUntilItIsRetriedOrDropped(boolean apart) {
        if (apart) {
            work.site("gate", Database.Kind.POSTGRES);
        }
        work.write("p.klaim", GATED);
        work.put("a", "[\"x\", 1]", "[\"x\", 2]", "[\"x\", 3]");
        work.put("gate", "2");
        work.klaim(DRAIN).succeeds();
        work.klaim("waiting cancel --all").succeeds();
        work.klaim(DRAIN).succeeds();
        assertThat(work.klaim("dead list --json").json().at("/0/held").asInt()).isEqualTo(2);
        assertThat(work.klaim("dead list").out()).contains("holds up", "2 tuples");

        work.put("gate", "1");
        work.klaim("dead retry --all").succeeds();
        work.klaim(DRAIN).succeeds();
        assertThat(work.get("log")).containsExactly("[\"x\",1]", "[\"x\",2]");

        work.put("a", "[\"x\", 4]");
        work.put("gate", "4");
        work.klaim("waiting cancel --all").succeeds();
        work.klaim("dead drop --all").succeeds();
        work.klaim(DRAIN).succeeds();
        assertThat(work.get("log")).containsExactly("[\"x\",1]", "[\"x\",2]", "[\"x\",4]");
        assertThat(count("held")).isZero();
    }

    @Test
    void aKeyThatFailedIsWorkedOutAgainByARetry() {
        work.write("p.klaim", GATED.replace("by(k)", "by(lower(k))"));
        work.put("a", "[7, 1]");
        work.klaim(DRAIN).exits(3);
        assertThat(work.klaim("dead list --json").json().at("/0/bindings/k").asInt())
                .isEqualTo(7);
        work.write("p.klaim", GATED);
        work.put("a", "[7, 2]");
        work.put("gate", "1");
        work.klaim(DRAIN).succeeds();

        work.klaim("dead retry --all --latest").succeeds();
        work.klaim(DRAIN).succeeds();
        assertThat(count("held")).isEqualTo(1);

        work.put("gate", "2");
        work.klaim(DRAIN).succeeds();
        assertThat(work.get("log")).containsExactly("[7,2]", "[7,1]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            in(!k, !n)@a by(k). out("new", n)@log;      ["x",1] ["new",2] ["new",3]; ''
            in(!k, !n)@a. out("new", n)@log;            ["x",1] ["new",2] ["new",3]; ''
            in(!k, 3)@a by([k]). out("new", 3)@log;     ["x",1] ["new",3];           ["x",2]
            Nil;                                        ["x",1];                     ["x",2] ["x",3]
            """)
    void heldTuplesStartOnTheNewestTextOrGoBack(String edited, String log, String left) throws SQLException {
        Database store = work.store(Database.Kind.SQLITE);
        work.write("p.klaim", GATED);
        work.put("a", "[\"x\", 1]", "[\"x\", 2]", "[\"x\", 3]");
        work.klaim(DRAIN).succeeds();
        work.write("p.klaim", SPACES + edited);
        work.klaim(DRAIN + "--lanes 3").succeeds();
        assertThat(count("held")).isEqualTo(2);

        work.put("gate", "1");
        work.klaim(DRAIN + "--lanes 3").succeeds();

        assertThat(String.join(" ", work.get("log"))).isEqualTo(log);
        assertThat(String.join(" ", work.get("a"))).isEqualTo(left);
        assertThat(store.number("SELECT count(*) FROM klaim_key")).isZero();
    }

    @Test
    void aHeldRowThatNoTriggerMatchesAnyMoreIsADeadLetter() throws SQLException {
        Database store = work.store(Database.Kind.SQLITE);
        store.execute("CREATE TABLE a (k text, n integer PRIMARY KEY)");
        store.execute("INSERT INTO a VALUES ('x', 1), ('x', 2)");
        String program = GATED.replace("a : sql", "a : queue(k, n)");
        work.write("p.klaim", program);
        work.klaim(DRAIN).succeeds();
        work.write("p.klaim", program.replace("in(!k, !n)@a by(k).", "in(!k, 9)@a by(k). let(n = 9)."));
        work.put("gate", "1");

        work.klaim(DRAIN).exits(3);

        assertThat(work.klaim("dead list --json").json().at("/0/refused").asText())
                .isEqualTo("[\"x\",2]");
    }

    @Test
    void aLocalityCannotMoveAwayFromItsKeys() {
        work.write("p.klaim", GATED);
        work.put("a", "[\"x\", 1]", "[\"x\", 2]");
        work.klaim(DRAIN).succeeds();

        assertThat(work.klaim(DRAIN + "--site a=other.db").exits(1).err()).contains("has keys of its triggers in use");
    }

    @Test
    void aStoreCannotBeDroppedWithADeadLetterThatHoldsAKey() {
        work.write("p.klaim", SPACES + "in(!k, !n)@a by(k). out(k)@log. out(1 / n)@log");
        work.put("a", "[1, 0]", "[1, 1]");
        work.klaim(DRAIN + "--site log=" + work.folder().resolve("log.db")).exits(3);

        assertThat(work.klaim(DRAIN).exits(1).err()).contains("its dead letters may hold keys");
    }

    @Test
    void anEditOfATriggerWhoseKeysAreInUseIsPointedOut() {
        work.write("p.klaim", GATED);
        work.put("a", "[1, 1]", "[1, 2]");
        work.klaim(DRAIN).succeeds();
        work.write("p.klaim", GATED.replace("by(k)", "by(n)"));

        assertThat(work.klaim(DRAIN).succeeds().err())
                .contains("keys of the old `in(!k, !n)@a by(k)` are still in use");
    }

    @Test
    void lanesThatShareALargeValueDoNotDeadlock() {
        work.store(Database.Kind.POSTGRES);
        work.site("log", Database.Kind.SQLITE);
        work.write(
                "p.klaim",
                SPACES
                        + "in(!k)@a by(k). let(l = range(0, 1000)). for(x = range(0, 15)) { out(k, l[x])@log. out(k, x)@gate }");
        work.put("a", IntStream.range(0, 12).mapToObj(k -> "[" + k + "]"));

        assertThat(work.klaim(DRAIN + "--lanes 3").succeeds().err()).doesNotContain("deadlock");
        assertThat(work.get("log")).hasSize(180);
    }

    @Test
    void keysAreSpreadOverTheLanes() throws SQLException {
        Database store = work.store(Database.Kind.POSTGRES);
        work.write("p.klaim", SPACES + "in(!k, !n)@a by(k). out(k, n)@log");
        work.put("a", IntStream.range(0, 400).mapToObj(n -> "[" + n % 40 + "," + n + "]"));

        work.klaim(DRAIN + "--lanes 4").succeeds();

        assertThat(store.number("SELECT count(DISTINCT lane) FROM klaim_stream WHERE txid > 0"))
                .isEqualTo(4);
        assertThat(work.get("log")).hasSize(400);
    }

    /** Each write stands in a trigger until the test lets it go, so all lanes are seen inside their transactions together. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    @Slow
    void lanesWriteTheirOwnKeysRowsSideBySide(boolean afterAWait) throws Exception {
        Database store = work.store(Database.Kind.POSTGRES);
        store.executeScript("""
                CREATE TABLE totals (k integer PRIMARY KEY, total integer);
                CREATE FUNCTION stand() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(4711); RETURN NULL; END';
                CREATE TRIGGER stand AFTER INSERT ON totals FOR EACH ROW EXECUTE FUNCTION stand()""");
        work.write(
                "p.klaim",
                SPACES + "newloc(totals : table(key k, total)). in(!k, !n)@a by(k). "
                        + (afterAWait ? "read(k)@gate. " : "")
                        + "if readp(k, !total)@totals then out(k, total + n)@totals else out(k, n)@totals");
        work.put("a", IntStream.range(0, 48).mapToObj(n -> "[" + n % 24 + ", 1]"));
        if (afterAWait) {
            work.klaim(DRAIN + "--lanes 4").succeeds();
            work.put("gate", IntStream.range(0, 24).mapToObj(String::valueOf));
        }

        try (Connection holder = store.connect();
                Statement statement = holder.createStatement()) {
            statement.execute("SELECT pg_advisory_lock(4711)");
            Child run = work.spawn(DRAIN + "--lanes 4");
            run.runsUntil(
                    "four lanes are writing",
                    () -> store.number(
                                    "SELECT count(*) FROM pg_locks WHERE objid = 4711 AND NOT granted"
                                            + " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())")
                            == 4);
            statement.execute("SELECT pg_advisory_unlock(4711)");
            run.result().succeeds();
        }

        assertThat(store.column("SELECT total FROM totals")).hasSize(24).containsOnly("2");
        work.assertNoWorkIsStored();
    }

    @Test
    void anInstanceKeepsItsIdFromPauseToPause() throws SQLException {
        Database store = work.store(Database.Kind.SQLITE);
        work.write("p.klaim", SPACES + "in(!k)@a by(k). in(1)@gate. (in(2)@gate | in(3)@gate)");
        work.put("a", "1");
        work.klaim(DRAIN).succeeds();
        long id = store.number("SELECT instance_id FROM klaim_waiter");
        work.put("gate", "1");

        work.klaim(DRAIN).succeeds();

        assertThat(store.column("SELECT instance_id FROM klaim_waiter"))
                .hasSize(2)
                .containsOnlyOnce(String.valueOf(id));
        assertThat(store.column("SELECT parent ->> 2 FROM klaim_waiter")).containsOnly(String.valueOf(id));
    }
}
