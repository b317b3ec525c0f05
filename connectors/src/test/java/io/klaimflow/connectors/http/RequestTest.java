package io.klaimflow.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.testkit.WebServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequestTest extends HttpTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      [{"b": 1.50, "a": "æ"}] => {"a":"æ","b":1.5}
      ["text"]                => "text"
      [[1, 2]]                => [1,2]
      ["a", 2, null]          => ["a",2,null]
      """)
    void oneFieldIsTheBodyAndSeveralAreAnArray(String tuple, String body) {
        call(service(server.url(), ""), tuple);

        WebServer.Request request = onlyRequest();
        assertThat(request.method() + " " + request.target() + " " + request.body())
                .isEqualTo("POST / " + body);
        assertThat(request.headers())
                .containsEntry("Content-Type", "application/json")
                .containsEntry("Idempotency-Key", "k-1")
                .doesNotContainKey("Upgrade");
    }

    @Test
    void theMethodAndHeadersAreSettings() {
        call(
                service(
                        server.url(),
                        "'method': 'PATCH', 'idempotency_header': 'X-Request-Id', 'idempotency_quoted': true, 'headers': {'content-type': 'application/merge-patch+json', 'X-Version': 2}"),
                "[1]");

        assertThat(onlyRequest().method()).isEqualTo("PATCH");
        assertThat(onlyRequest().headers())
                .containsEntry("X-Request-Id", "\"k-1\"")
                .containsEntry("Content-Type", "application/merge-patch+json")
                .containsEntry("X-Version", "2")
                .doesNotContainKey("Idempotency-Key");
    }

    @Test
    void aCallWithoutAKeyHasNoSuchHeader() {
        service(server.url(), "").call(null, Json.parseTuple("[1]")).join();
        assertThat(onlyRequest().key()).isNull();
    }

    @Test
    void aUserInTheUrlIsSentAsBasicAuthorizationAndIsNoPartOfTheAddress() {
        Service service = service(server.url().replace("//", "//Aladdin:open%20sesame@") + "/hook/secret?token=1", "");
        call(service, "[1]");

        assertThat(onlyRequest().headers()).containsEntry("Authorization", "Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ==");
        assertThat(service.address()).isEqualTo(server.url());
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      "a/b?c=d&e#f"   => a%2Fb%3Fc%3Dd%26e%23f
      "//x@y:1"       => %2F%2Fx%40y%3A1
      "a b+c%2F"      => a%20b%2Bc%252F
      "a\\r\\nX: 1"   => a%0D%0AX%3A%201
      "{id}$1\\\\*"   => %7Bid%7D%241%5C%2A
      "ø😀"           => %C3%B8%F0%9F%98%80
      "..."           => ...
      1e3             => 1000
      true            => true
      """)
    void aFieldStaysInItsPlaceInTheUrl(String json, String encoded) {
        call(service(server.url() + "/c/{id}/charges?of={id}&v=1", ""), "[{\"id\": " + json + "}]");

        assertThat(onlyRequest().target()).isEqualTo("/c/" + encoded + "/charges?of=" + encoded + "&v=1");
        assertThat(Json.parse(onlyRequest().body())).isEqualTo(Json.parse("{\"id\": " + json + "}"));
    }

    @Test
    void withGetTheOtherFieldsAreTheQuery() {
        call(service(server.url() + "/c/{id}?v=1", "'method': 'GET'"), """
        [{"id": 7, "a&b": "c=d", "none": null, "tag": ["x", 2], "where": {"n": 1}}]""");

        assertThat(onlyRequest().target()).isEqualTo("/c/7?v=1&a%26b=c%3Dd&tag=x&tag=2&where=%7B%22n%22%3A1%7D");
        assertThat(onlyRequest().body()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      /c/{id}/x   => [{"id": ".."}]         => cannot be empty, "." or ".."
      /c/{id}/x   => [{"id": "."}]          => cannot be empty, "." or ".."
      /c/{id}/x   => [{"id": ""}]           => cannot be empty, "." or ".."
      /c/{id}/x   => [{"id": "../a"}]       => cannot be empty, "." or ".."
      /c/{id}/x   => [{"id": "a\\\\.."}]    => cannot be empty, "." or ".."
      /c/{a}.{b}  => [{"a": ".", "b": ""}]  => {a}{b} would make it so
      /c/{id}     => [{"di": 1}]            => {id}, but the request has no such field
      /c/{id}     => [{"id": null}]         => {id}, but the request has null
      /c/{id}     => [{"id": [1]}]          => {id}, but the request has [1]
      /c/{id}     => [{"id": 1}, 2]         => must be one object
      /c          => ["text"]               => must be one object
      /c?shop=1   => [{"shop": 2}]          => "shop" would override a parameter
      """)
    void aRequestThatDoesNotFitTheUrlIsNotSent(String path, String tuple, String message) {
        Service service = service(server.url() + path, "'method': 'GET'");

        assertThatThrownBy(() -> service.check(Json.parseTuple(tuple)))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(message);
        assertThat(call(service, tuple)).isInstanceOf(Service.Rejection.class);
        assertThat(server.requests()).isEmpty();
    }
}
