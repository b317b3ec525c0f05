package io.klaimflow.connectors.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.connectors.StandardWebhooks;
import io.klaimflow.lang.value.Json;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.testkit.WebServer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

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
        service(server.url(), "")
                .call(new Service.Call("k", false, Json.parseTuple("[1]")))
                .join();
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
      /c/{id}     => [{"id": [1]}]          => {id}, but the request has a list
      /c/{id}     => [{"id": 1}, 2]         => must be one object
      /c          => ["text"]               => must be one object
      /c?shop=1   => [{"shop": 2}]          => "shop" would override a parameter
      """)
    void aRequestThatDoesNotFitTheUrlIsNotSent(String path, String tuple, String message) {
        assertThat(refusal(service(server.url() + path, "'method': 'GET'"), tuple))
                .contains(message);
    }

    /** The first is the example of RFC 6749, appendix B. */
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      {"a": " %&+£€"}                               => a=+%25%26%2B%C2%A3%E2%82%AC
      {"a": {"b": 1, "c d": {"e": true}}}           => a[b]=1&a[c+d][e]=true
      {"items": [{"price": "p"}, {"price": 1.50}]}  => items[0][price]=p&items[1][price]=1.5
      {"a": null, "b": "", "c": [], "x=&": "*~"}    => b=&x%3D%26=*%7E
      """)
    void aFormSpellsNestedValuesWithBrackets(String object, String form) {
        call(service(server.url(), "'body': 'form'"), "[" + object + "]");

        assertThat(onlyRequest().body()).isEqualTo(form);
        assertThat(onlyRequest().headers()).containsEntry("Content-Type", "application/x-www-form-urlencoded");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      ''      => ["<a>\\"æ\\"</a>"]
      /c/{id} => [{"id": 7, "xml": "<a>\\"æ\\"</a>"}]
      """)
    void textIsSentAsItIs(String path, String tuple) {
        call(service(server.url() + path, "'body': 'text'"), tuple);

        assertThat(onlyRequest().body()).isEqualTo("<a>\"æ\"</a>");
        assertThat(onlyRequest().headers()).containsEntry("Content-Type", "text/plain; charset=utf-8");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      form => ["a=1"]                  => must be one object
      form => [{"a": {"b][c": 1}}]     => cannot spell the nested name "b][c"
      text => [1]                      => must be one string
      text => ["a", "b"]               => must be one string
      text => [{"a": "x", "b": "y"}]   => must be one string
      """)
    void aRequestThatDoesNotFitTheBodyIsNotSent(String body, String tuple, String message) {
        assertThat(refusal(service(server.url(), "'body': '" + body + "'"), tuple))
                .contains(message);
    }

    @Test
    void aFormCannotGrowWithoutBound() {
        String tuple = "[{\"" + "k".repeat(1 << 20) + "\": [" + "0,".repeat(100) + "0]}]";
        assertThat(refusal(service(server.url(), "'body': 'form'"), tuple)).contains("over 24 MiB");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
      {tenant}               => $1 {n}      => {"n":7}
      t={tenant};n={n}       => t=$1 {n};n=7 => {}
      {{n} {a b} {} {1} }}   => {n} {a b} {} {1} }} => {"n":7,"tenant":"$1 {n}"}
      {\\"a\\":{\\"b\\":{n}}} => {"a":{"b":7}} => {"tenant":"$1 {n}"}
      """)
    void aFieldThatFillsAHeaderLeavesTheBody(String template, String header, String body) {
        call(
                service(server.url(), "'headers': {'X-Tenant': '" + template + "'}"),
                "[{\"tenant\": \"$1 {n}\", \"n\": 7}]");

        assertThat(onlyRequest().headers()).containsEntry("X-Tenant", header);
        assertThat(onlyRequest().body()).isEqualTo(body);
    }

    @Test
    void aFieldThatFillsAHeaderLeavesTheQuery() {
        Service service = service(server.url(), "'method': 'GET', 'headers': {'Authorization': 'Bearer {t}'}");
        call(service, "[{\"t\": \"x\", \"q\": 1}]");

        assertThat(onlyRequest().target()).isEqualTo("/?q=1");
        assertThat(service.secretFields()).isEqualTo(Set.of("t"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"hunter2\\r\\nX: 1\"", "\"hunter2æ\"", "\" hunter2\"", "[\"hunter2\"]", "null"})
    void aValueThatCannotBeAHeaderIsNeitherSentNorQuoted(String json) {
        assertThat(refusal(service(server.url(), "'headers': {'X-Tenant': '{t}'}"), "[{\"t\": " + json + "}]"))
                .contains("the header X-Tenant of api", "{t}")
                .doesNotContain("hunter2");
    }

    @Test
    void aHeaderThatMeantItsBracesIsToldHowToKeepThem() {
        assertThat(refusal(service(server.url(), "'headers': {'X-Mask': '{id}'}"), "[1]"))
                .contains("write it as {{");
    }

    /** The example that the reference libraries of Standard Webhooks test with. */
    @Test
    void theSignatureIsThatOfStandardWebhooks() {
        Request request = new Requests(site(
                        server.url(), "'body': 'text', 'sign': {'secret': 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw'}"))
                .build(
                        new Service.Call(
                                "msg_p5jXN8AQM9LWM0D4loKWxJek",
                                false,
                                Json.parseTuple("[\"{\\\"test\\\": 2432232314}\"]")),
                        Instant.ofEpochSecond(1614265330));

        assertThat(request.headers())
                .containsEntry("webhook-id", "msg_p5jXN8AQM9LWM0D4loKWxJek")
                .containsEntry("webhook-timestamp", "1614265330")
                .containsEntry("webhook-signature", "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
    }

    @Test
    void aSecretFromTheRequestSignsWhatIsLeftOfIt() {
        Service service = service(server.url(), "'sign': {'secret': '{secret}'}");
        assertThat(refusal(service, "[{\"secret\": \"hunter2!\"}]"))
                .contains("base64")
                .doesNotContain("hunter2");

        call(service, "[{\"secret\": \"whsec_a2V5\", \"n\": 1}]");

        assertThat(service.secretFields()).isEqualTo(Set.of("secret"));
        assertThat(onlyRequest().body()).isEqualTo("{\"n\":1}");
        assertThat(onlyRequest().headers())
                .containsEntry(
                        "webhook-signature",
                        StandardWebhooks.signature(
                                "key".getBytes(StandardCharsets.UTF_8),
                                "k-1",
                                onlyRequest().headers().get("webhook-timestamp"),
                                "{\"n\":1}".getBytes(StandardCharsets.UTF_8)));
    }
}
