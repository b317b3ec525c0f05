package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import io.klaimflow.testkit.WebServer;
import io.klaimflow.testkit.WebServer.Request;
import io.klaimflow.testkit.WebServer.Response;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a program sees of its calls, and what the service sees of them. */
@SystemTest
class ServiceTest {
    private static final String DRAIN = "run p.klaim --drain ";
    private static final String CALL = "in(!x)@jobs. out(x)@api. in(200, !body)@api. out(body)@done";

    private final Workspace work;
    private final WebServer server = new WebServer(request -> Response.of(200, request.body()));

    ServiceTest(Workspace work) {
        this.work = work;
    }

    @AfterEach
    void close() throws IOException {
        server.close();
    }

    private void install(String process, String... settings) {
        work.write("p.klaim", "newloc(jobs : sql). newloc(done : sql). newloc(api : service).\n" + process);
        work.write("klaim.toml", "[sites.api]\nurl = '" + server.url() + "'\n" + String.join("\n", settings));
    }

    private void answerWithTheStatusAsked() {
        server.answerWith(request -> request.body().equals("0")
                ? Response.HANG_UP
                : Response.of(Integer.parseInt(request.body()), "\"said\""));
    }

    private List<Request> requestsFor(String body) {
        return server.requests().stream()
                .filter(request -> request.body().equals(body))
                .toList();
    }

    private List<JsonNode> deadLetters() {
        return work.klaim("dead list --json").succeeds().json().valueStream().toList();
    }

    @ParameterizedTest
    @CsvSource({
        "SQLITE, direct",
        "POSTGRES, storm --lanes 2",
        "SQLITE, storm --no-fuse",
        "POSTGRES, direct --checkpoint tuple --lanes 3"
    })
    void everyCallHasAKeyOfItsOwnEvenForEqualTuples(Kind kind, String engine) {
        work.store(kind);
        work.site("done", Kind.SQLITE);
        install(
                "in(!x)@jobs. for(i = [1, 1]) { out(x)@api }. each(j = [1, 1]). out(x)@api. in(200, !body)@api. out(body)@done");
        work.put("jobs", "7", "7");

        work.klaim(DRAIN + "--engine " + engine).succeeds();

        assertThat(work.get("done")).containsExactly("[7]", "[7]", "[7]", "[7]");
        assertThat(server.requests())
                .extracting(Request::key)
                .hasSize(8)
                .doesNotContainNull()
                .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, storm", "POSTGRES, direct"})
    void setbacksAreRetriedWithTheSameKeyAndBytesAndAGrowingPause(Kind kind, String engine) {
        work.store(kind);
        install(CALL, "backoff = '10ms'");
        Iterator<Response> answers = List.of(
                        Response.HANG_UP,
                        Response.of(409, ""),
                        Response.of(408, "", "Retry-After: soon"),
                        Response.of(429, ""),
                        Response.of(503, ""),
                        Response.of(500, ""),
                        Response.of(200, "\"at last\""))
                .iterator();
        server.answerWith(request -> answers.next());
        work.put("jobs", "1");

        Result run = work.klaim(DRAIN + "--engine " + engine).succeeds();

        assertThat(work.get("done")).containsExactly("[\"at last\"]");
        assertThat(run.err()).contains("api: status 503; trying again");
        List<Request> requests = server.requests();
        assertThat(requests)
                .extracting(Request::content)
                .hasSize(7)
                .containsOnly(requests.get(0).content());
        for (int retry = 1; retry < requests.size(); retry++) {
            assertThat(requests.get(retry).arrival())
                    .isAfterOrEqualTo(requests.get(retry - 1).arrival().plusMillis((5L << (retry - 1)) - 1));
        }
    }

    @Test
    void retryAfterIsObeyedAsSecondsAndAsADate() {
        install(CALL, "backoff = '1ms'");
        Map<String, Instant> notBefore = new ConcurrentHashMap<>();
        server.answerWith(request -> {
            boolean asDate = request.body().equals("\"date\"");
            Instant due = asDate
                    ? request.arrival().plusSeconds(2).truncatedTo(ChronoUnit.SECONDS)
                    : request.arrival().plusSeconds(1);
            return notBefore.putIfAbsent(request.body(), due) != null
                    ? Response.of(200, "1")
                    : Response.of(
                            429,
                            "",
                            "Retry-After: "
                                    + (asDate
                                            ? DateTimeFormatter.RFC_1123_DATE_TIME.format(due.atZone(ZoneOffset.UTC))
                                            : "1"));
        });
        work.put("jobs", "\"date\"", "\"seconds\"");

        work.klaim(DRAIN).succeeds();

        assertThat(notBefore).hasSize(2).allSatisfy((body, due) -> assertThat(
                        requestsFor(body).get(1).arrival())
                .isAfterOrEqualTo(due));
    }

    @Test
    void aReplyIsMatchedByTheNextAction() {
        install("""
          in("in", !status)@jobs. out(status)@api. in(404, !body)@api. out("in", body)@done
        | in("inp", !status)@jobs. out(status)@api. if inp(200, _)@api then out("then", status)@done else out("else", status)@done
        | in("none", !status)@jobs. out(status)@api. out("none", status)@done
        """);
        answerWithTheStatusAsked();
        work.put("jobs", Stream.of("in", "inp", "none").flatMap(how -> Stream.of(200, 404)
                .map(status -> "[\"" + how + "\", " + status + "]")));

        work.klaim(DRAIN).exits(3);

        assertThat(work.get("done"))
                .containsExactlyInAnyOrder("[\"in\",\"said\"]", "[\"then\",200]", "[\"else\",404]", "[\"none\",200]");
        assertThat(deadLetters())
                .extracting(letter -> letter.get("cause").asText())
                .containsExactlyInAnyOrder(
                        "api answered (200, \"said\"), which in(404, !body)@api does not match",
                        "api answered (404, \"said\"), and nothing takes the reply");
        assertThat(server.requests()).hasSize(6);
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, direct", "POSTGRES, storm"})
    void tryCatchesAFailedCallAndCanMakeAnother(Kind kind, String engine) {
        work.store(kind);
        install("""
        in(!status)@jobs.
        try { out(status)@api. in(200, _)@api }
        catch(e) { out(201)@api. in(!second, _)@api. out(e.line, e.message, second)@done }
        """, "attempts = 3", "backoff = '1ms'");
        answerWithTheStatusAsked();
        work.put("jobs", "200", "400", "503", "0");

        work.klaim(DRAIN + "--engine " + engine).succeeds();

        assertThat(work.get("done"))
                .containsExactlyInAnyOrder(
                        "[3,\"api answered (400, \\\"said\\\"), which in(200, _)@api does not match\",201]",
                        "[3,\"api failed 3 times, the last with: status 503\",201]",
                        "[3,\"api failed 3 times, the last with: the connection was lost before the reply was complete\",201]");
        assertThat(requestsFor("503")).hasSize(3);
        assertThat(server.requests().stream().map(Request::key).distinct()).hasSize(4 + 3);
    }

    @ParameterizedTest
    @EnumSource
    void aDeadLetterIsRetriedWithItsKeyAndBytesUnlessANewKeyIsAsked(Kind kind) {
        work.store(kind);
        install("in(!x)@jobs. out(x, uuid(), now())@api. in(200, _)@api. out(x)@done", "attempts = 1");
        work.put("jobs", "1");

        for (int status : List.of(500, 400, 400)) {
            server.answerWith(request -> Response.of(status, ""));
            work.klaim(DRAIN).exits(3);
            work.klaim("dead retry --all" + (server.requests().size() == 3 ? " --new-key" : ""))
                    .succeeds();
        }
        server.answerWith(request -> Response.of(200, ""));
        work.klaim(DRAIN).succeeds();

        List<Request> requests = server.requests();
        assertThat(requests.subList(0, 3))
                .extracting(Request::content)
                .containsOnly(requests.get(0).content());
        assertThat(requests)
                .extracting(Request::body)
                .hasSize(4)
                .containsOnly(requests.get(0).body());
        assertThat(requests.get(3).key())
                .isNotNull()
                .isNotEqualTo(requests.get(0).key());
        assertThat(work.get("done")).containsExactly("[1]");
        assertThat(deadLetters()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void atMostOnceNeverSendsAgainAndNoCatchHidesADoubt(boolean asFlag) {
        install(
                "in(!status)@jobs. try { out(status)@api } catch(e) { out(status)@done }",
                asFlag ? "" : "guarantee = 'at-most-once'");
        answerWithTheStatusAsked();
        work.put("jobs", "200", "503", "504", "0");

        work.klaim(DRAIN + (asFlag ? "--guarantee at-most-once" : "")).exits(3);

        assertThat(server.requests()).extracting(Request::body).containsExactlyInAnyOrder("200", "503", "504", "0");
        assertThat(work.get("done")).containsExactly("[503]");
        assertThat(deadLetters())
                .allMatch(letter -> letter.get("in_doubt").asBoolean())
                .extracting(letter -> letter.at("/bindings/status").asInt())
                .containsExactlyInAnyOrder(504, 0);
    }

    @Test
    void atMostOnceRetriesWhatWasNeverSent() throws IOException {
        install(CALL, "guarantee = 'at-most-once'", "attempts = 3", "backoff = '1ms'");
        work.put("jobs", "1");

        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            work.klaim(DRAIN + "--site api=http://127.0.0.1:" + notListening.getLocalPort())
                    .exits(3);
        }

        assertThat(deadLetters()).singleElement().satisfies(letter -> {
            assertThat(letter.get("cause").asText()).startsWith("api failed 3 times, the last with: cannot connect");
            assertThat(letter.get("in_doubt").asBoolean()).isFalse();
        });
    }

    @ParameterizedTest
    @CsvSource({"SQLITE, storm", "POSTGRES, direct"})
    void oneSlowCallHoldsUpNoOther(Kind kind, String engine) throws Exception {
        Database store = work.store(kind);
        install(CALL, "concurrency = 2", "timeout = '5m'");
        CountDownLatch othersAreDone = new CountDownLatch(1);
        server.answerWith(request -> {
            if (request.body().equals("0")) {
                othersAreDone.await();
            }
            return Response.of(200, request.body());
        });
        work.put("done", "-1");
        work.put("jobs", IntStream.range(0, 50).mapToObj(String::valueOf));

        CompletableFuture<Result> run = CompletableFuture.supplyAsync(() -> work.klaim(DRAIN + "--engine " + engine));
        while (store.count("done") < 50 && !run.isDone()) {
            Thread.sleep(20);
        }
        assertThat(work.status().get("calling").asInt()).isOne();
        othersAreDone.countDown();

        run.get().succeeds();
        assertThat(work.get("done")).hasSize(51).endsWith("[0]");
        assertThat(server.requests()).hasSize(50);
    }

    @Test
    void concurrencyIsUsedAndNotExceededWhateverTheLanes() {
        install(CALL, "concurrency = 5");
        AtomicInteger inFlight = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        CountDownLatch full = new CountDownLatch(5);
        server.answerWith(request -> {
            most.accumulateAndGet(inFlight.incrementAndGet(), Math::max);
            full.countDown();
            full.await();
            // Long enough for one call too many to overlap.
            Thread.sleep(20);
            inFlight.decrementAndGet();
            return Response.of(200, "1");
        });
        work.put("jobs", Stream.generate(() -> "1").limit(60));

        work.klaim(DRAIN + "--lanes 3 --batch 7").succeeds();

        assertThat(most).hasValue(5);
    }

    @Test
    void theRateIsNotExceeded() {
        install(CALL, "rate = '10/s'");
        work.put("jobs", Stream.generate(() -> "1").limit(21));
        Instant start = Instant.now();

        work.klaim(DRAIN).succeeds();

        List<Request> requests = server.requests();
        assertThat(requests).hasSize(21);
        for (int i = 0; i < requests.size(); i++) {
            assertThat(requests.get(i).arrival()).isAfter(start.plusMillis(100L * i - 25));
        }
    }

    @Test
    void aBadRequestOrReplyStopsOnlyItsInstanceAndNoSecretIsKept() throws IOException {
        install(
                "in(!id)@jobs. out({id: id})@api. in(200, _)@api. out(id)@done",
                "headers.Authorization = 'hunter2'",
                "attempts = 2",
                "backoff = '1ms'",
                "max_reply = 100");
        server.answerWith(request -> switch (request.target().split("[/?]", -1)[2]) {
            case "large" -> Response.of(200, "x".repeat(101));
            case "nul" -> Response.of(200, "\"\\u0000\"");
            case "echo" -> Response.of(500, request.content());
            default -> Response.of(200, "");
        });
        work.put("jobs", Stream.of("..", "large", "nul", "echo", "fine").map(id -> '"' + id + '"'));
        String site = "--site api=" + server.url() + "/hunter2/{id}?key=hunter2";

        Result run = work.klaim(DRAIN + "--trace " + site).exits(3);

        assertThat(work.get("done")).containsExactly("[\"fine\"]");
        assertThat(deadLetters()).hasSize(4).asString().contains("cannot be empty", "max_reply", "NUL", "status 500");
        assertThat(server.requests()).hasSize(5);
        assertThat(run.err() + work.klaim("plan p.klaim " + site).succeeds().out())
                .doesNotContain("hunter2");
        assertThat(Files.readString(work.folder().resolve("klaim.db"), StandardCharsets.ISO_8859_1))
                .contains("max_reply")
                .doesNotContain("hunter2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    void aSignedFormGoesToTheRequestsOwnUrlWithATokenAndItsSecretIsNeverShown(String engine) {
        install("""
        in(!to, !s, !n)@jobs. out({url: to, secret: s, tenant: "t", n: {m: n}})@api. in(200, _)@api.
        if n == 1 then in("never", s)@done else fail("bad " + s)""");
        work.write("klaim.toml", """
        [sites.api]
        url = "{url}"
        allow_hosts = ["127.0.0.1"]
        body = "form"
        headers.X-Tenant = "{tenant}"
        sign.secret = "{secret}"
        oauth2 = { token_url = "%s/token", client_id = "id", client_secret = "hunter2" }
        """.formatted(server.url()));
        server.answerWith(request -> request.body().endsWith("=3")
                ? Response.of(409, "")
                : Response.of(200, request.target().equals("/token") ? "{\"access_token\": \"hunter2t\"}" : ""));
        work.put("jobs", Stream.of(1, 2, 3).map(n -> "[\"" + server.url() + "/hook\", \"hunter2s\", " + n + "]"));

        Result run = work.klaim(DRAIN + "--trace --engine " + engine).exits(3);

        assertThat(requestsFor("n[m]=1").get(0).headers())
                .containsEntry("Authorization", "Bearer hunter2t")
                .containsEntry("X-Tenant", "t")
                .containsEntry("webhook-id", requestsFor("n[m]=1").get(0).key());
        assertThat(server.requests()).hasSize(4);
        assertThat(deadLetters()).asString().contains("bad ***", "answered (409", "retry_on");
        assertThat(run.err() + run.out()).contains("***").doesNotContain("hunter2");
        for (String command : List.of("dead list", "dead list --json", "waiting", "waiting --json")) {
            assertThat(work.klaim(command).succeeds().out()).contains("***").doesNotContain("hunter2");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    void theJavaServiceOfTheManualIsLoadedFromTheClassPath(String engine) throws IOException {
        Path source = work.folder()
                .resolve(work.write(
                        "Vat.java", Page.read("services.md").blocks("java").get(0)));
        String classes = work.folder().resolve("classes").toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, "-proc:none", "-d", classes, source.toString()))
                .isZero();
        install(
                "in(!country, !net)@jobs. try { out(country, net)@api. in(!gross)@api. out(gross)@done } catch(e) { out(e.message)@done }");
        work.put("jobs", "[\"DK\", 10.10]", "[\"XX\", 1]");

        work.klaim(DRAIN + "--site api=java:com.example.Vat --classpath classes --engine " + engine)
                .succeeds();

        assertThat(work.get("done")).containsExactlyInAnyOrder("[12.625]", "[\"api failed: no rate for XX\"]");
    }
}
