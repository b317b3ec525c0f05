package io.klaimflow.system.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Json;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import io.klaimflow.testkit.WebServer.Request;
import io.klaimflow.testkit.WebServer.Response;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of calls when the process that makes them ends. */
@SystemTest
class ServiceCrashTest {
    private static final String RUN = "run p.klaim ";
    private static final String DRAIN = RUN + "--drain ";

    private static final int CALLS = 10_000;
    private static final int CONCURRENCY = 32;
    private static final List<String> KILLED_RUNS = List.of("", "--no-fuse --batch 300", "--engine storm", "--lanes 2");

    private final Workspace work;
    private Database store;
    private final WebServer server = new WebServer(request -> Response.of(200, request.body()));

    ServiceCrashTest(Workspace work) {
        this.work = work;
        this.store = work.defaultFile();
    }

    private Result drainAfterKill() throws SQLException {
        store.endLeases();
        return work.klaim(DRAIN);
    }

    @AfterEach
    void close() throws IOException {
        server.close();
    }

    private void install(String guarantee) {
        work.write("p.klaim", """
        newloc(jobs : sql). newloc(prices : sql). newloc(done : sql). newloc(api : service).
        in(!n)@jobs. read(!price)@prices.
        out({n: n, price: price, nonce: uuid()})@api.
        in(200, !body)@api. out(body.n)@done
        """);
        work.write("klaim.toml", """
        [sites.api]
        url = "%s"
        guarantee = "%s"
        concurrency = %d
        timeout = "5m"
        """.formatted(server.url(), guarantee, CONCURRENCY));
        work.put("prices", "100");
        work.klaim(DRAIN).succeeds();
    }

    private static int number(Request request) {
        return Json.parse(request.body()).get("n").asInt();
    }

    private static List<Integer> allNumbers() {
        return IntStream.range(0, CALLS).boxed().toList();
    }

    private List<Integer> done() {
        return work.get("done").stream()
                .map(tuple -> Json.parse(tuple).get(0).asInt())
                .sorted()
                .toList();
    }

    private List<JsonNode> deadLetters() {
        return work.klaim("dead list --json").succeeds().json().valueStream().toList();
    }

    /** Kills runs in the midst of their calls, and lets a last one finish. */
    private Result callThroughKills() throws Exception {
        work.put("jobs", allNumbers().stream().map(String::valueOf));
        Random random = new Random(4);
        for (String flags : KILLED_RUNS) {
            int goal = server.requests().size() + 200 + random.nextInt(1000);
            Child run = work.spawn(DRAIN + flags);
            run.runsUntil("it has made calls", () -> server.requests().size() >= goal);
            assertThat(run.kill()).isEqualTo(Child.KILLED);
        }
        assertThat(server.requests()).hasSizeLessThan(CALLS);
        return drainAfterKill();
    }

    @Test
    @Slow
    void exactlyOnceShowsTenThousandKeysEachWithItsOwnBytes() throws Exception {
        store = work.store(Kind.POSTGRES);
        work.site("done", Kind.SQLITE);
        install("exactly-once");

        callThroughKills().succeeds();

        Map<String, Set<String>> contentsByKey = server.requests().stream()
                .collect(Collectors.groupingBy(Request::key, Collectors.mapping(Request::content, Collectors.toSet())));
        assertThat(contentsByKey.values()).hasSize(CALLS).allMatch(contents -> contents.size() == 1);
        assertThat(server.requests().size()).isBetween(CALLS + 1, CALLS + KILLED_RUNS.size() * CONCURRENCY);
        assertThat(done()).isEqualTo(allNumbers());
    }

    @Test
    @Slow
    void atMostOnceRepeatsNoneOfTenThousandCallsAndOwnsUpToEachThatIsMissing() throws Exception {
        store = work.store(Kind.SQLITE);
        install("at-most-once");

        callThroughKills().exits(3);

        List<JsonNode> letters = deadLetters();
        assertThat(letters)
                .hasSizeBetween(1, KILLED_RUNS.size() * CONCURRENCY)
                .allMatch(letter -> letter.get("in_doubt").asBoolean());
        List<Integer> inDoubt =
                letters.stream().map(letter -> letter.at("/bindings/n").asInt()).toList();
        List<Integer> received =
                server.requests().stream().map(ServiceCrashTest::number).toList();
        assertThat(received).doesNotHaveDuplicates();
        assertThat(Stream.concat(received.stream(), inDoubt.stream())
                        .distinct()
                        .sorted()
                        .toList())
                .isEqualTo(allNumbers());
        assertThat(Stream.concat(done().stream(), inDoubt.stream()).sorted().toList())
                .isEqualTo(allNumbers());
    }

    @ParameterizedTest
    @CsvSource({"exactly-once, SQLITE", "at-least-once, POSTGRES", "at-most-once, POSTGRES"})
    @Slow
    void aKillTouchesOnlyTheCallsInFlightWhoseBytesOutliveTheDataTheyCameFrom(String guarantee, Kind kind)
            throws Exception {
        store = work.store(kind);
        install(guarantee);
        server.answerWith(request -> new Response("", false));
        work.put("jobs", IntStream.range(0, 100).mapToObj(String::valueOf));
        Child run = work.spawn(RUN);
        run.runsUntil(
                "all the calls that it may make are unanswered",
                () -> server.requests().size() >= CONCURRENCY);
        run.kill();
        List<String> unanswered =
                server.requests().stream().map(Request::content).toList();
        work.klaim("get prices --take").succeeds();
        work.put("prices", "200");
        server.answerWith(request -> Response.of(200, request.body()));

        Result rest = drainAfterKill();

        assertThat(unanswered).hasSize(CONCURRENCY);
        if (guarantee.equals("at-most-once")) {
            rest.exits(3);
            assertThat(deadLetters()).hasSize(CONCURRENCY).allMatch(letter -> letter.get("in_doubt")
                    .asBoolean());
            assertThat(server.requests()).hasSize(100);
            work.klaim("dead retry --all").succeeds();
            rest = work.klaim(DRAIN);
        }
        rest.succeeds();
        assertThat(server.requests().stream().skip(CONCURRENCY).map(Request::content))
                .hasSize(100)
                .containsAll(unanswered);
        assertThat(server.requests()).allMatch(request -> (request.key() == null) == guarantee.equals("at-least-once"));
        assertThat(done()).isEqualTo(allNumbers().subList(0, 100));
    }

    @ParameterizedTest
    @CsvSource({"3:1, 1", "3:1:zone, 2", "4:1, 1"})
    void onlyACrashBetweenAReplyAndItsRecordRepeatsTheCall(String where, int requests) throws Exception {
        install("exactly-once");
        work.put("jobs", "1");

        work.spawn(DRAIN + "--crash-at " + where).result().exits(Child.KILLED);
        drainAfterKill().succeeds();

        assertThat(server.requests())
                .extracting(Request::content)
                .hasSize(requests)
                .containsOnly(server.requests().get(0).content());
        assertThat(done()).containsExactly(1);
    }

    @Test
    @Slow
    void aLongRetryAfterOutlivesARestartAndHoldsUpNothingElse() throws Exception {
        store = work.store(Kind.POSTGRES);
        install("exactly-once");
        server.answerWith(request ->
                number(request) == 0 ? Response.of(503, "", "Retry-After: 3600") : Response.of(200, request.body()));
        work.put("jobs", "0");

        Child first = work.spawn(RUN + "--engine storm");
        first.runsUntil("it has been put off", () -> first.err().contains("api: status 503; trying again in 1h"));
        work.put("jobs", "1");
        first.runsUntil("another call is done", () -> store.count("done") == 1);
        first.kill();
        work.put("jobs", "2");
        Child second = work.spawn(RUN + "--advance 50m");
        second.runsUntil("another call is done", () -> store.count("done") == 2);
        second.terminate().succeeds();

        assertThat(server.requests()).extracting(ServiceCrashTest::number).containsExactly(0, 1, 2);
        server.answerWith(request -> Response.of(200, request.body()));
        work.klaim(DRAIN + "--advance 61m").succeeds();
        assertThat(done()).containsExactly(0, 1, 2);
    }

    @Test
    @Slow
    void aCopyWhoseClockIsAheadLeavesALiveCallItsLease() throws Exception {
        store = work.store(Kind.POSTGRES);
        work.write("p.klaim", """
                newloc(jobs : sql). newloc(done : sql). newloc(api : service).
                sleep(30m). out("ahead")@done | in(!n)@jobs. out(n)@api. out(n)@done""");
        work.write("klaim.toml", "[sites.api]\nurl = '%s'\nconcurrency = 1".formatted(server.url()));
        CountDownLatch released = new CountDownLatch(1);
        server.answerWith(request -> {
            if (request.body().contains("0")) {
                released.await();
            }
            return Response.of(200, "");
        });
        work.klaim(DRAIN).succeeds();
        Child ahead = work.spawn(RUN + "--advance 1h");
        ahead.runsUntil("its clock is ahead", () -> store.count("done") == 1);
        ahead.freezeOutsideTransactions(store);
        Child right = work.spawn(RUN);
        work.put("jobs", "0");
        right.runsUntil("it has made the slow call", () -> server.requests().size() == 1);

        // Only the copy that is ahead has room for another call, and it takes the oldest that is due.
        ahead.thaw();
        work.put("jobs", "1");
        ahead.runsUntil("it has made a call", () -> server.requests().size() == 2);
        released.countDown();

        assertThat(server.requests().get(1).body()).contains("1");
        right.runsUntil("both calls are done", () -> store.count("done") == 3);
        assertThat(server.requests()).hasSize(2);
    }

    @Test
    @Slow
    void aSlowCallKeepsItsLeaseAgainstASecondCopyAndACleanStopWaitsForIt() throws Exception {
        store = work.store(Kind.SQLITE);
        install("at-most-once");
        CountDownLatch released = new CountDownLatch(1);
        server.answerWith(request -> {
            if (number(request) == 0) {
                released.await();
            }
            return Response.of(200, request.body());
        });
        work.put("jobs", "0");
        Child first = work.spawn(RUN);
        first.runsUntil("its call is in flight", () -> !server.requests().isEmpty());
        long firstLeaseEnd = store.number("SELECT max(due_ms) FROM klaim_call");

        CompletableFuture<Void> stopping = CompletableFuture.runAsync(
                () -> assertDoesNotThrow(() -> first.terminate().succeeds()));
        Child second = work.spawn(DRAIN);
        work.put("jobs", "1");
        second.runsUntil(
                "it makes calls, and the first lease is over",
                () -> store.count("done") == 1 && System.currentTimeMillis() > firstLeaseEnd + 500);
        released.countDown();

        stopping.get();
        second.result().succeeds();
        assertThat(server.requests()).hasSize(2);
        assertThat(done()).containsExactly(0, 1);
    }
}
