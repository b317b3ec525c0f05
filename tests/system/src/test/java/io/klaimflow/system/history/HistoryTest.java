package io.klaimflow.system.history;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.api.InstanceSummary;
import io.klaimflow.api.Klaimflow;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Scale;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code find}, {@code history} and {@code forget}. */
@SystemTest
class HistoryTest {
    private static final String DRAIN = "run p.klaim --drain ";
    private static final String SHOP = """
            newloc(orders : sql). newloc(payments : sql). newloc(outcomes : sql).
            in(!id, !order)@orders by(id).
            if in(id, !paid)@payments within 3d
            then out(id, "shipped", 100 / paid)@outcomes
            else out(id, "cancelled")@outcomes
            """;

    private final Workspace work;

    HistoryTest(Workspace work) {
        this.work = work;
        work.write("p.klaim", SHOP);
    }

    private JsonNode find(String value) {
        return work.klaim("find --json --limit 100000", value).succeeds().json();
    }

    private List<String> states(String value) {
        return find(value).findValuesAsText("state");
    }

    /** The kind, line and detail of each event of the one instance that has the value. */
    private List<String> story(String value) {
        assertThat(find(value)).hasSize(1);
        return work.klaim("history --json " + find(value).at("/0/id").asText())
                .succeeds()
                .json()
                .required("events")
                .valueStream()
                .map(event -> (event.get("kind").asText() + " " + event.get("line") + " "
                                + event.get("detail").asText().replaceAll("until \\d.*", "until then"))
                        .strip())
                .toList();
    }

    private static String all(Database... stores) throws SQLException {
        StringBuilder rows = new StringBuilder();
        for (Database store : stores) {
            rows.append(
                    String.join(
                            "",
                            store.column(
                                    "SELECT segments FROM klaim_history UNION ALL SELECT stem || ' ' FROM klaim_history_term")));
        }
        return rows.toString();
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, false", "POSTGRES, false", "POSTGRES, true"})
    void anOrderIsFollowedThroughEveryState(Database.Kind kind, boolean apart) {
        work.store(kind);
        if (apart) {
            Database far = work.site("payments", Database.Kind.SQLITE);
            work.site("outcomes", far);
        }
        work.put("orders", "[4711, {\"customer\": \"ada\", \"lines\": [7]}]", "[4711, \"again\"]", "[\"4712\", {}]");
        work.klaim(DRAIN).succeeds();
        assertThat(states("4711")).containsExactlyInAnyOrder("waiting", "held");
        assertThat(find("ada").at("/0/line").asInt()).isEqualTo(3);
        assertThat(states("4712.0")).containsExactly("waiting");
        assertThat(Stream.of("7", "471", "47111", "4710", "Ada", ""))
                .allSatisfy(other -> assertThat(find(other)).isEmpty());

        work.put("payments", "[4711, 0]");
        work.klaim(DRAIN).exits(3);
        assertThat(states("ada")).containsExactly("dead");
        work.klaim("dead retry --all").succeeds();
        assertThat(states("ada")).containsExactly("ready");
        work.klaim(DRAIN).exits(3);
        assertThat(work.klaim("dead list --json").json().at("/0/retries").asInt())
                .isEqualTo(1);
        work.klaim("dead drop --all").succeeds();
        work.put("payments", "[4711, 4]");
        work.klaim(DRAIN).succeeds();
        work.klaim(DRAIN + "--advance 4d").succeeds();

        assertThat(story("ada"))
                .containsExactly(
                        "started 2 (4711, {\"customer\":\"ada\",\"lines\":[7]})",
                        "key 2 4711",
                        "waiting 3 until then",
                        "matched 3 (4711, 0)",
                        "died 4 division by zero",
                        "retried 4 by an operator",
                        "died 4 division by zero",
                        "dropped 4 by an operator");
        assertThat(story("again"))
                .containsExactly(
                        "started 2 (4711, \"again\")",
                        "key 2 4711",
                        "held 2 until its key is free",
                        "matched 3 (4711, 4)",
                        "put 4 (4711, \"shipped\", 25)");
        assertThat(story("4712")).endsWith("timer 3 the time is up", "put 5 (\"4712\", \"cancelled\")");
        assertThat(states("4711")).containsExactly("ended", "ended");
        work.assertHistoriesAgreeWithTheStores();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatGoesStraightThroughIsRecordedOnlyOnRequest(boolean apart) throws SQLException {
        Database store = work.store(Database.Kind.SQLITE);
        Database far = apart ? work.site("outcomes", Database.Kind.SQLITE) : store;
        work.put("payments", "[1, 1]", "[2, 1]");
        work.put("orders", "[1, 0]");
        work.klaim(DRAIN).succeeds();
        assertThat(all(store, far)).isEmpty();
        assertThat(work.klaim("find 1").succeeds().err()).contains("straight through", "history_all");

        work.write("klaim.toml", "history_all = true");
        work.put("orders", "[2, 0]");
        work.klaim(DRAIN).succeeds();
        assertThat(story("2")).endsWith("matched 3 (2, 1)", "put 4 (2, \"shipped\", 100)");
        assertThat(work.klaim("find 2").err()).isEmpty();
    }

    @Test
    void anEffectThatWasUndoneOrRefusedIsNotTold() throws SQLException {
        work.store(Database.Kind.POSTGRES).execute("CREATE TABLE t (n integer CHECK (n > 5))");
        work.write("p.klaim", """
                newloc(a : sql). newloc(b : sql). newloc(t : table(n)).
                in(!n)@a.
                try { atomic { out(n)@b. out(1 / 0)@b } } catch(e) { if n > 0 then out("sorry")@b }.
                out(n)@t
                """);
        work.put("a", "5");
        work.klaim(DRAIN).exits(3);

        assertThat(story("5"))
                .hasSize(5)
                .startsWith("started 2 (5)", "error 3 division by zero", "branch 3 true", "put 3 (\"sorry\")")
                .last()
                .asString()
                .startsWith("died 4");
    }

    @Test
    void aLongHistoryKeepsItsBeginningAndItsEnd() throws SQLException {
        Database store = work.store(Database.Kind.SQLITE);
        work.write("p.klaim", """
                newloc(a : sql). newloc(b : sql).
                in(!n, !large)@a. for(i = range(0, 300)) { sleep(1s). for(j = range(0, 20)) { out(i, j)@b } }.
                for(i = range(0, 50000)) { out(large)@b. in(_)@b }. out("last")@b. in("never", n, n)@b
                """);
        work.put("a", "[7, \"" + "x".repeat(300) + "\"]");
        work.klaim(DRAIN + "--advance 1h").succeeds();

        assertThat(story("x".repeat(300)))
                .hasSizeLessThan(1300)
                .anyMatch(event -> event.startsWith("omitted"))
                .endsWith("put 3 (\"last\")", "waiting 3");
        assertThat(find("x".repeat(301))).isEmpty();
        assertThat(all(store).length()).isLessThan(300_000);
        assertThat(states("7")).containsExactly("waiting");
    }

    @ParameterizedTest
    @EnumSource
    void anOldHistoryGoesUnlessItsInstanceLives(Database.Kind kind) throws SQLException {
        Database store = work.store(kind);
        Database far = work.site("payments", Database.Kind.SQLITE);
        work.write("klaim.toml", "history = '1d'");
        work.write("p.klaim", SHOP.replace("3d", "300d"));
        work.put("orders", IntStream.range(1000, 1200).mapToObj(id -> "[" + id + ", \"tea\"]"));
        work.klaim(DRAIN).succeeds();
        work.put("payments", IntStream.range(1000, 1199).mapToObj(id -> "[" + id + ", 1]"));
        work.klaim(DRAIN + "--advance 23h").succeeds();
        assertThat(find("tea")).hasSize(200);

        work.klaim(DRAIN + "--advance 3d").succeeds();
        assertThat(states("tea")).containsExactly("waiting");
        assertThat(story("1199")).hasSize(3);

        work.write("klaim.toml", "history = 'off'");
        work.put("orders", "[5, \"tea\"]");
        work.put("payments", "[1199, 1]");
        work.klaim(DRAIN + "--advance 1s").succeeds();
        assertThat(all(store, far)).isEmpty();
        assertThat(work.klaim("find tea").err()).contains("History is off");
    }

    @Test
    void forgetAndRemoveEraseItFromEveryStore() throws SQLException {
        Database store = work.store(Database.Kind.POSTGRES);
        Database far = work.site("payments", Database.Kind.SQLITE);
        work.put("orders", "[1, \"ada@example.com\"]", "[2, \"bob@example.com\"]", "[3, \"ada@example.com\"]");
        work.klaim(DRAIN).succeeds();
        work.put("payments", "[1, 50]", "[2, 20]");
        work.klaim(DRAIN).succeeds();
        work.klaimAlone("forget ada@example.com --store", store.url()).exits(2);

        assertThat(work.klaim("forget ada@example.com").succeeds().err())
                .contains("2 instances", "1 of them has not ended");
        assertThat(states("ada@example.com")).containsExactly("waiting");
        assertThat(story("ada@example.com"))
                .filteredOn(event -> event.contains("omitted"))
                .hasSize(1);
        work.put("payments", "[3, 50]");
        work.klaim(DRAIN).succeeds();
        work.klaim("forget ada@example.com").succeeds();

        assertThat(all(store, far)).doesNotContain("ada@", "1,50", "3,50", "\"-\"");
        assertThat(story("bob@example.com")).hasSize(5);
        work.klaim("remove p").succeeds();
        assertThat(all(store, far)).isEmpty();
    }

    @Test
    void itOutlivesItsText() {
        work.put("orders", "[1, 0]");
        work.klaim(DRAIN + "--advance 4d").succeeds();
        work.write("p.klaim", "newloc(orders : sql).\n\n\nin(!x)@orders. Nil");
        work.klaim(DRAIN).succeeds();

        assertThat(work.klaim("history " + find("1").at("/0/id").asText())
                        .succeeds()
                        .out())
                .contains("line 5", "out(id, \"cancelled\")@outcomes");
        assertThat(work.klaim("history 17!").exits(2).err()).contains("klaim find");
    }

    @Test
    void aCallIsToldWithItsAttemptsAndWithoutItsSecrets() throws Exception {
        Database store = work.store(Database.Kind.SQLITE);
        AtomicInteger attempts = new AtomicInteger();
        try (WebServer hook = new WebServer(request -> attempts.incrementAndGet() < 3
                ? WebServer.Response.of(503, "")
                : WebServer.Response.of(200, "\"thanks, tenant-one\""))) {
            work.write("p.klaim", """
                    newloc(jobs : sql). newloc(log : sql). newloc(hook : service).
                    in(!n, !to, !who, !key)@jobs by(who). out(to, who)@log.
                    out({url: to, tenant: who, secret: key, n: n})@hook. in(200, !reply)@hook. out(reply)@log
                    """);
            work.write("klaim.toml", """
                    [sites.hook]
                    url = "{url}"
                    allow_hosts = ["127.0.0.1"]
                    backoff = "10ms"
                    headers = { X-Tenant = "{tenant}" }
                    sign = { secret = "{secret}" }
                    """);
            work.put(
                    "jobs",
                    "[41, \"" + hook.url()
                            + "/private-path\", \"tenant-one\", \"c2lnbmluZy1zZWNyZXQtb2YtMjQtYnl0ZXM=\"]");
            work.klaim(DRAIN).succeeds();
        }

        assertThat(story("41"))
                .map(event -> event.split(" ", -1)[0])
                .containsExactly("started", "put", "called", "attempt", "attempt", "replied", "put");
        assertThat(all(store))
                .doesNotContain("private-pa", "tenant-o", "c2lnbmlu")
                .contains("503");
    }

    @ParameterizedTest
    @EnumSource
    @Slow
    void aCallIsListedRetriedAndCancelled(Database.Kind kind) throws Exception {
        work.store(kind);
        try (WebServer billing = new WebServer(request -> WebServer.Response.of(429, "", "Retry-After: 3600"))) {
            work.write("p.klaim", "newloc(jobs : sql). newloc(billing : service). in(!n)@jobs.\nout(n)@billing");
            work.write("klaim.toml", "[sites.billing]\nurl = '" + billing.url() + "'");
            work.put("jobs", "41", "42");
            Child run = work.spawn("run p.klaim");
            run.runsUntil(
                    "both have failed",
                    () -> billing.requests().size() == 2
                            && work.klaim("calls --json")
                                    .json()
                                    .findValuesAsText("attempts")
                                    .equals(List.of("1", "1")));
            JsonNode calls = work.klaim("calls --json").json();
            assertThat(calls.at("/0/last_error").asText()).contains("429");
            assertThat(Instant.parse(calls.at("/0/next_try").asText()))
                    .isAfter(Instant.now().plusSeconds(3000));
            assertThat(calls.at("/0/instance").asText())
                    .isEqualTo(find("41").at("/0/id").asText());
            assertThat(states("41")).containsExactly("calling");

            billing.answerWith(request -> WebServer.Response.of(200, ""));
            work.klaim("calls cancel " + calls.at("/1/id").asText()).succeeds();
            work.klaim("calls retry " + calls.at("/0/id").asText()).succeeds();
            run.runsUntil("the one is answered", () -> states("41").equals(List.of("ended")));
            assertThat(story("41")).anyMatch(event -> event.contains("retried"));
            assertThat(states("42")).containsExactly("dead");
            work.klaim("dead retry --all").succeeds();
            run.runsUntil("the other is answered", () -> states("42").equals(List.of("ended")));

            assertThat(billing.requests().stream().map(WebServer.Request::key).distinct())
                    .hasSize(2);
            assertThat(work.klaim("calls retry " + calls.at("/0/id").asText())
                            .exits(2)
                            .err())
                    .contains("no such call");
        }
    }

    @ParameterizedTest
    @EnumSource
    @Slow
    void afterKillsEachEffectIsToldOnce(Database.Kind kind) throws Exception {
        int orders = Scale.of(600, 3000);
        Database store = work.store(kind);
        Database far = work.site("outcomes", Database.Kind.SQLITE);
        work.write("p.klaim", """
                newloc(orders : sql). newloc(notes : sql). newloc(outcomes : sql).
                in(!id, _)@orders. out(id, 1)@notes. out(id, 2)@outcomes. sleep(1). { out(id, 3)@notes | out(id, 4)@outcomes }. out(id, 5)@outcomes
                """);
        work.klaim(DRAIN).succeeds();
        work.put("orders", IntStream.range(0, orders).mapToObj(id -> "[" + id + ", \"all\"]"));
        for (int kill = 1; kill <= 3; kill++) {
            long wanted = (long) kill * orders / 2;
            Child run = work.spawn("run p.klaim --batch 5");
            run.runsUntil("it has got further", () -> far.count("outcomes") >= wanted);
            assertThat(run.kill()).isEqualTo(Child.KILLED);
        }
        work.klaim(DRAIN + "--linger 1s").succeeds();

        try (Klaimflow klaim =
                Klaimflow.builder(store.url()).site("outcomes", far.url()).open()) {
            assertThat(find("all")).hasSize(orders).allSatisfy(found -> assertThat(
                            klaim.history(found.get("id").asText()))
                    .filteredOn(event -> event.kind().equals("put"))
                    .map(event -> String.valueOf(event.values().get(1)))
                    .containsExactly("1", "2", "3", "4", "5"));
            assertThat(klaim.find(77))
                    .singleElement()
                    .extracting(InstanceSummary::state)
                    .isEqualTo(InstanceSummary.State.ENDED);
        }
        work.assertHistoriesAgreeWithTheStores();
    }

    @Test
    void aReplyThatDoesNotMatchIsToldWithItsOwnLineAndAction() throws Exception {
        try (WebServer api = new WebServer(request -> WebServer.Response.of(402, "{}"))) {
            work.write(
                    "p.klaim",
                    "newloc(main : sql). newloc(api : service). in(!id)@main.\nout(id)@api.\nin(201, _)@api");
            work.put("main", "7");
            work.klaim("run p.klaim --drain --site api=" + api.url()).exits(3);
        }

        assertThat(List.of(find("7"), work.klaim("dead list --json").succeeds().json()))
                .allSatisfy(listed -> {
                    assertThat(listed.at("/0/line").asInt()).isEqualTo(3);
                    assertThat(listed.at("/0/action").asText()).isEqualTo("in(201, _)@api");
                });
    }

    @Test
    void forgetLeavesNoSampleOfAnAttemptAndAMistypedProgramIsRefused() throws Exception {
        Database store = work.store(Database.Kind.SQLITE);
        work.write("p.klaim", "newloc(main : sql). newloc(s1 : sql). in(!name)@main. out(name)@s1");
        work.put("main", "\"Ada\"");
        work.klaim("run p.klaim --drain").succeeds();
        String samples = "SELECT count(*) FROM klaim_attempt WHERE json LIKE '%Ada%'";
        assertThat(store.number(samples)).isPositive();

        work.klaim("forget Ada").succeeds();

        assertThat(store.number(samples)).isZero();
        assertThat(work.klaim("find Ada --program q").exits(2).err()).contains("no program called 'q'");
        assertThat(work.klaim("find -- Ada").exits(2).err()).contains("must come before '--'");
    }
}
