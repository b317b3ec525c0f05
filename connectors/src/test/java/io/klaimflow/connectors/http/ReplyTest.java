package io.klaimflow.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.Service.Reach;
import io.klaimflow.runtime.site.Service.Setback;
import io.klaimflow.testkit.WebServer.Response;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyTest extends HttpTest {
    private Service.Outcome outcomeOf(Response response, String settings) {
        server.answerWith(request -> response);
        return call(service(server.url(), settings), "[{}]");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      200 => {"n": 0.10000000000000000001} => [200, {"n": 0.10000000000000000001}] => true
      201 => \uFEFF[1]      => [201, [1]]         => true
      200 => 12             => [200, 12]          => true
      200 => 12 apples      => [200, "12 apples"] => true
      200 => 007            => [200, "007"]       => true
      200 => [1,            => [200, "[1,"]       => true
      204 => ''             => [204, ""]          => true
      401 => <p>no</p>      => [401, "<p>no</p>"] => false
      404 => null           => [404, null]        => false
      """)
    void theBodyIsParsedIfItIsJson(int status, String body, String tuple, boolean success) {
        assertThat(outcomeOf(Response.of(status, body), "")).isEqualTo(reply(tuple, success));
    }

    @Test
    void theBodyIsReadInItsCharset() {
        Response latin = Response.of(
                200, "æ".getBytes(StandardCharsets.ISO_8859_1), "Content-Type: text/plain; charset=\"ISO-8859-1\"");
        assertThat(outcomeOf(latin, "")).isEqualTo(reply("[200, \"æ\"]", true));
    }

    @ParameterizedTest
    @ValueSource(ints = {301, 302, 303, 307, 308})
    void aRedirectIsTheReply(int status) {
        assertThat(outcomeOf(Response.of(status, "", "Location: /next"), ""))
                .isEqualTo(reply("[" + status + ", \"\"]", false));
        assertThat(server.requests()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "408, ANSWERED",
        "409, ANSWERED",
        "429, ANSWERED",
        "500, ANSWERED",
        "503, ANSWERED",
        "502, UNKNOWN",
        "504, UNKNOWN",
        "520, UNKNOWN",
        "524, UNKNOWN"
    })
    void someStatusesAreSetbacksWhateverTheirBody(int status, Reach reach) {
        assertThat(outcomeOf(Response.of(status, "\0".repeat(100), "Retry-After: 7"), "'max_reply': 10"))
                .isEqualTo(
                        new Setback("status " + status, reach, Duration.ofSeconds(7), List.of(Value.Num.of(status))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
      ~~                     | 501 | Reply
      ~~                     | 505 | Reply
      ~~                     | 409 | Conflict
      'retry_on': [404, 429] | 404 | Setback
      'retry_on': [404, 429] | 503 | Reply
      'retry_on': [409]      | 409 | Setback
      'retry_on': []         | 429 | Reply
      """)
    void theRetriedStatusesCanBeReplaced(String settings, int status, String outcome) {
        assertThat(outcomeOf(Response.of(status, ""), settings).getClass().getSimpleName())
                .isEqualTo(outcome);
    }

    @Test
    void aConflictThatAsksForNoPauseIsStillRetried() {
        assertSetback(outcomeOf(Response.of(409, "", "Retry-After: 0"), ""), Reach.ANSWERED, "409");
    }

    @ParameterizedTest
    @ValueSource(strings = {"gzip", "deflate"})
    void aCompressedBodyIsDecodedWithinTheCap(String coding) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out =
                coding.equals("gzip") ? new GZIPOutputStream(packed) : new DeflaterOutputStream(packed)) {
            out.write("x".repeat(1024).getBytes(StandardCharsets.UTF_8));
        }
        Response response = Response.of(200, packed.toByteArray(), "Content-Encoding: " + coding);

        assertThat(outcomeOf(response, "'max_reply': 1024"))
                .isEqualTo(reply("[200, \"" + "x".repeat(1024) + "\"]", true));
        assertThat(outcomeOf(response, "'max_reply': 1023")).asString().contains("Rejection", "1023 bytes");
        assertThat(outcomeOf(Response.of(200, "plain", "Content-Encoding: " + coding), ""))
                .asString()
                .contains("Rejection", "not valid " + coding);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Content-Length: 2\r\n\r\n",
                "Content-Length: 2\r\n\r\n{}",
                "Transfer-Encoding: chunked\r\n\r\n",
                "Transfer-Encoding: chunked\r\n\r\n0\r\n\r\n"
            })
    void noContentIsAcceptedWhateverItsFraming(String rest) {
        server.answerWith(request -> new Response("HTTP/1.1 204 No Content\r\n" + rest, false));
        Service service = service(server.url(), "");

        assertThat(List.of(call(service, "[1]"), call(service, "[2]"))).containsOnly(reply("[204, \"\"]", true));
    }

    @Test
    void aSetbackKeepsItsBodyForTheCatchAndOutOfItsCause() {
        assertThat(outcomeOf(Response.of(503, "{\"busy\": true}"), ""))
                .isEqualTo(new Setback(
                        "status 503", Reach.ANSWERED, Duration.ZERO, Json.parseTuple("[503, {\"busy\": true}]")));
    }

    static Stream<Arguments> unusableBodies() {
        return Stream.of(
                Arguments.of("NUL", Response.of(200, "a\0b")),
                Arguments.of("NUL", Response.of(200, "{\"a\\u0000\": 1}")),
                Arguments.of("half a surrogate pair", Response.of(200, "[\"\\ud800\"]")),
                Arguments.of("not text in UTF-8", Response.of(200, new byte[] {(byte) 0xED, (byte) 0xA0, (byte) 0x80})),
                Arguments.of("10,000 digits", Response.of(200, "1e999999999")),
                Arguments.of("deeper than", Response.of(200, "[".repeat(200) + "]".repeat(200))),
                Arguments.of("deeper than", Response.of(200, "[".repeat(100_000) + "]".repeat(100_000))),
                Arguments.of("8 MiB", Response.of(200, "\1".repeat(2 << 20))));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("unusableBodies")
    void aBodyThatIsNoValueIsRejected(String cause, Response response) {
        assertThat(outcomeOf(response, ""))
                .isInstanceOfSatisfying(Service.Rejection.class, rejection -> assertThat(rejection.cause())
                        .contains("status 200", cause));
    }

    @Test
    void theCapIsExactAndDoesNotWaitForTheEnd() {
        assertThat(outcomeOf(Response.of(200, "x".repeat(1024)), "'max_reply': '1KiB'"))
                .isInstanceOf(Service.Reply.class);

        Response endless = new Response(
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n401\r\n" + "x".repeat(1025) + "\r\n", false);
        assertThat(outcomeOf(endless, "'max_reply': '1KiB'"))
                .isInstanceOfSatisfying(Service.Rejection.class, rejection -> assertThat(rejection.cause())
                        .contains("1024 bytes", "max_reply"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "HTTP/1.1 200 OK\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{"})
    void theTimeoutCoversTheWholeReplyAndDropsTheConnection(String beginning) throws InterruptedException {
        assertSetback(outcomeOf(new Response(beginning, false), "'timeout': '1s'"), Reach.UNKNOWN, "timeout of 1s");
        while (server.openConnections() > 0) {
            Thread.sleep(5);
        }
        assertThat(server.requests()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{",
                "HTTP/1.1 200 OK\r\nContent-Length: secret\r\n\r\n",
                "secret\0\r\n\r\n",
                "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nsecret\r\n"
            })
    void aBrokenReplyLeavesTheEffectUnknown(String wire) {
        Service.Outcome outcome = outcomeOf(new Response(wire, true), "");
        assertSetback(outcome, Reach.UNKNOWN, "the reply");
        assertThat(outcome.toString()).doesNotContain("secret", "timeout");
    }

    @Test
    void retryAfterHoldsEvenIfTheBodyBreaksOff() {
        assertThat(outcomeOf(
                        new Response("HTTP/1.1 429 Slow\r\nRetry-After: 7\r\nContent-Length: 9\r\n\r\n", true), ""))
                .isEqualTo(
                        new Setback("status 429", Reach.ANSWERED, Duration.ofSeconds(7), List.of(Value.Num.of(429))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"GET", "POST", "PUT", "DELETE"})
    void theClientNeverRepeatsARequestByItself(String method) {
        Service service = service(server.url(), "'method': '" + method + "'");
        assertThat(call(service, "[{}]")).isInstanceOf(Service.Reply.class);
        server.answerWith(request -> Response.HANG_UP);

        // First on a connection that is used again, then on a new one.
        assertSetback(call(service, "[{}]"), Reach.UNKNOWN, "connection was lost");
        assertSetback(call(service, "[{}]"), Reach.UNKNOWN, "connection was lost");
        assertThat(server.requests()).hasSize(3);
    }

    @Test
    void aRefusedConnectionHasSentNothing() throws IOException {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String origin = "http://127.0.0.1:" + notListening.getLocalPort();

            Service.Outcome outcome = call(service(origin + "/secret", ""), "[1]");
            assertSetback(outcome, Reach.UNSENT, "cannot connect to " + origin);
            assertThat(outcome.toString()).doesNotContain("secret");
        }
    }

    @Test
    void aHandshakeThatHangsHasSentNothing() throws IOException {
        try (ServerSocket mute = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertSetback(
                    call(service("https://127.0.0.1:" + mute.getLocalPort(), "'timeout': '200ms'"), "[1]"),
                    Reach.UNSENT,
                    "timeout of 200ms");
        }
    }

    @Test
    void callsRunSideBySideAndKeepTheirConnections() {
        Service service = service(server.url(), "'concurrency': 64");
        for (int round = 0; round < 3; round++) {
            CountDownLatch allThere = new CountDownLatch(64);
            server.answerWith(request -> {
                allThere.countDown();
                allThere.await();
                return Response.of(200, request.body());
            });
            List<CompletableFuture<Service.Outcome>> calls = IntStream.range(0, 64)
                    .mapToObj(n -> service.call(new Service.Call("k" + n, true, List.of(Value.Num.of(n)))))
                    .toList();
            for (int n = 0; n < 64; n++) {
                assertThat(calls.get(n).join()).isEqualTo(reply("[200, " + n + "]", true));
            }
        }
        assertThat(server.openConnections()).isEqualTo(64);
    }
}
