package io.klaimflow.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.testkit.WebServer;
import io.klaimflow.testkit.WebServer.Response;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccessTokensTest extends HttpTest {
    private final AtomicInteger issued = new AtomicInteger();
    private volatile String life = "3600";
    private final WebServer issuer = new WebServer(request -> Response.of(
            200,
            "{\"access_token\": \"token-no-" + issued.incrementAndGet()
                    + "\", \"token_type\": \"Bearer\", \"expires_in\": " + life + "}"));

    @AfterEach
    void closeIssuer() throws IOException {
        issuer.close();
    }

    private Service service(String secret) {
        return service(
                server.url(),
                "'oauth2': {'token_url': '" + issuer.url() + "/token', 'client_id': 's6BhdRkqt3', 'client_secret': '"
                        + secret + "', 'scope': 'read write'}");
    }

    private List<String> tokensSent() {
        return server.requests().stream()
                .map(request -> request.headers().get("Authorization").replace("Bearer token-no-", ""))
                .toList();
    }

    /** The first is the example of RFC 6749, section 4.4.2. Section 2.3.1 has the secret encoded as in a form. */
    @ParameterizedTest
    @CsvSource({"gX1fBat3bV, czZCaGRSa3F0MzpnWDFmQmF0M2JW", "a:b+, czZCaGRSa3F0MzphJTNBYiUyQg=="})
    void theGrantIsThatOfTheSpecification(String secret, String basic) {
        call(service(secret), "[1]");

        WebServer.Request grant = issuer.requests().get(0);
        assertThat(grant.method() + " " + grant.target() + " " + grant.body())
                .isEqualTo("POST /token grant_type=client_credentials&scope=read+write");
        assertThat(grant.headers())
                .containsEntry("Authorization", "Basic " + basic)
                .containsEntry("Content-Type", "application/x-www-form-urlencoded");
        assertThat(tokensSent()).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"3600", "\"3600\""})
    void aTokenIsKeptUntilShortlyBeforeItExpires(String seconds) {
        life = seconds;
        Service service = service("s");
        for (int step : List.of(0, 3500, 90)) {
            now = now.plusSeconds(step);
            call(service, "[1]");
        }
        assertThat(tokensSent()).containsExactly("1", "1", "2");
    }

    @Test
    void callsThatAreRefusedTogetherShareOneRenewal() {
        CountDownLatch allRefused = new CountDownLatch(8);
        server.answerWith(request -> {
            allRefused.countDown();
            allRefused.await();
            return Response.of(request.headers().get("Authorization").endsWith("1") ? 401 : 200, "{}");
        });
        Service service = service("s");

        List<CompletableFuture<Service.Outcome>> calls = IntStream.range(0, 8)
                .mapToObj(n -> service.call(new Service.Call("k" + n, true, List.of(Value.NULL))))
                .toList();

        assertThat(calls).extracting(CompletableFuture::join).containsOnly(reply("[200, {}]", true));
        assertThat(issued).hasValue(2);
    }

    @Test
    void aSecondRefusalIsTheReplyButWithoutTheToken() {
        server.answerWith(request -> Response.of(401, "bad " + request.headers().get("Authorization")));

        assertThat(call(service("s"), "[1]")).isEqualTo(reply("[401, \"bad Bearer ***\"]", false));
        assertThat(tokensSent()).containsExactly("1", "2");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      401 => {"error": "invalid_client", "error_description": "hunter2"} => status 401 (invalid_client)
      503 => {"error": "hunter2"}                                        => status 503
      200 => {"access_token": "hunter2\\r\\n"}                           => no usable access_token
      200 => hunter2                                                     => no usable access_token
      """)
    void withoutATokenNothingIsSentAndNoAttemptIsMade(int status, String body, String cause) {
        issuer.answerWith(request -> Response.of(status, body));

        Service.Outcome outcome = call(service("hunter2"), "[1]");

        assertSetback(outcome, Service.Reach.UNPREPARED, cause);
        assertThat(outcome)
                .asString()
                .contains("cannot get a token from " + issuer.url())
                .doesNotContain("hunter2");
        assertThat(server.requests()).isEmpty();
    }
}
