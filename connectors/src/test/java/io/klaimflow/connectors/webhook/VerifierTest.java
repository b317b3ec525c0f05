package io.klaimflow.connectors.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.Headers;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.SiteSettings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifierTest {
    private static final String STANDARD_SIGNATURE = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=";

    /** Made with OpenSSL by the steps in Stripe's documentation, which publishes no vector. */
    private static final String STRIPE_SIGNATURE =
            "v1=c89214b5b5da833daed6f0b8c5bb6bd58cea9022bd80ccc78230f3942d632925";

    private static Verifier verifier(String json) {
        return Verifier.of(
                new SiteSettings("hooks", Map.of("verify", Json.parse(json.replace('\'', '"'))), "klaim.toml"));
    }

    private static Headers headers(String... namesAndValues) {
        Headers headers = new Headers();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            headers.add(namesAndValues[i], namesAndValues[i + 1]);
        }
        return headers;
    }

    private static Optional<String> objection(Verifier verifier, Headers headers, String body, long nowSeconds) {
        return verifier.objection(headers, body.getBytes(UTF_8), Instant.ofEpochSecond(nowSeconds));
    }

    @Test
    void theVectorOfStandardWebhooksPassesForFiveMinutes() {
        Verifier verifier =
                verifier("{'scheme': 'standard', 'secret': ['whsec_b2xk', 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw']}");
        String body = "{\"test\": 2432232314}";
        Headers headers = headers(
                "webhook-id",
                "msg_p5jXN8AQM9LWM0D4loKWxJek",
                "webhook-timestamp",
                "1614265330",
                "webhook-signature",
                "v1,b3RoZXI= " + STANDARD_SIGNATURE);

        assertThat(objection(verifier, headers, body, 1614265330 + 300)).isEmpty();
        assertThat(verifier.id(headers, Value.NULL)).isEqualTo("msg_p5jXN8AQM9LWM0D4loKWxJek");
        assertThat(objection(verifier, headers, body, 1614265330 + 301).orElseThrow())
                .contains("time");
        assertThat(objection(verifier, headers, body, 1614265330 - 301).orElseThrow())
                .contains("time");
        assertThat(objection(verifier, headers, body.replace(" ", ""), 1614265330)
                        .orElseThrow())
                .contains("wrong");
        headers.set("webhook-id", "msg_other");
        assertThat(objection(verifier, headers, body, 1614265330)).isPresent();
    }

    @Test
    void theVectorOfGitHubPasses() {
        Verifier verifier = Verifier.of(new SiteSettings(
                "hooks",
                Map.of("verify", Json.parse("{\"scheme\": \"github\", \"secret\": \"It's a Secret to Everybody\"}")),
                ""));
        Headers headers = headers(
                "X-Hub-Signature-256",
                "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17",
                "X-GitHub-Delivery",
                "72d3162e",
                "Idempotency-Key",
                "other");

        assertThat(objection(verifier, headers, "Hello, World!", 0)).isEmpty();
        assertThat(verifier.id(headers, Value.NULL)).isEqualTo("72d3162e");
        assertThat(objection(verifier, headers, "Hello, World?", 0)).isPresent();
        assertThat(objection(verifier, headers(), "Hello, World!", 0)).isPresent();
    }

    @Test
    void stripeSignsItsTimeAndNamesTheEventInTheBody() {
        Verifier verifier = verifier("{'scheme': 'stripe', 'secret': 'whsec_test'}");
        String body = "{\"id\":\"evt_1\"}";
        Headers headers = headers("Stripe-Signature", "t=1700000000,v1=00," + STRIPE_SIGNATURE + ",v0=11");

        assertThat(objection(verifier, headers, body, 1700000000)).isEmpty();
        assertThat(verifier.id(headers, Json.parse(body))).isEqualTo("evt_1");
        assertThat(objection(verifier, headers, body, 1700000301)).isPresent();
        assertThat(objection(
                        verifier, headers("Stripe-Signature", "t=1700000301," + STRIPE_SIGNATURE), body, 1700000301))
                .isPresent();
        assertThat(objection(
                        verifier,
                        headers("Stripe-Signature", "t=1700000000," + STRIPE_SIGNATURE.replace("v1", "v0")),
                        body,
                        1700000000))
                .isPresent();
    }

    @Test
    void aBearerTokenIsComparedWholeAndTheKeyIsItsId() {
        Verifier verifier = verifier("{'scheme': 'bearer', 'secret': 'token'}");

        assertThat(objection(verifier, headers("Authorization", "bearer token"), "", 0))
                .isEmpty();
        assertThat(List.of("", "Bearer", "Bearer toke", "Bearer token2", "token"))
                .allSatisfy(wrong -> assertThat(objection(verifier, headers("Authorization", wrong), "", 0))
                        .isPresent());
        assertThat(verifier.id(headers("Idempotency-Key", "\"k1\""), Value.NULL))
                .isEqualTo("k1");
        assertThat(verifier.id(headers(), Value.NULL)).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'stripe'",
                "{'scheme': 'none', 'secret': 'hunter2'}",
                "{'scheme': 'strype', 'secret': 'hunter2'}",
                "{'scheme': 'stripe'}",
                "{'scheme': 'stripe', 'secret': ''}",
                "{'scheme': 'stripe', 'secret': []}",
                "{'scheme': 'standard', 'secret': 'hunter2!'}",
                "{'scheme': 'github', 'secret': 'hunter2', 'age': 5}"
            })
    void aWrongSettingIsRefusedWithoutItsSecret(String json) {
        assertThatThrownBy(() -> verifier(json))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("sites.hooks.verify")
                .hasMessageNotContaining("hunter2");
    }
}
