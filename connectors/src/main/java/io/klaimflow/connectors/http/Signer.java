package io.klaimflow.connectors.http;

import io.klaimflow.connectors.StandardWebhooks;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.runtime.site.SiteSettings;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Signs requests as Standard Webhooks, with the site's secret or with one that each request carries. */
final class Signer {
    static final String KEY = "sign";
    static final List<String> HEADERS =
            List.of(StandardWebhooks.ID, StandardWebhooks.TIMESTAMP, StandardWebhooks.SIGNATURE);

    private static final String SECRET = KEY + ".secret";

    private final String secret;
    private final Optional<String> field;

    private Signer(SiteSettings sign) {
        this.secret = sign.required(SECRET);
        this.field = Fields.named(secret);
        if (field.isEmpty() && StandardWebhooks.key(secret).isEmpty()) {
            throw sign.wrong(
                    SECRET, "must be " + StandardWebhooks.SECRET_FORM + ", or name a field, as in \"{secret}\"");
        }
    }

    static Optional<Signer> of(SiteSettings site) {
        return site.section(KEY, List.of("secret")).map(Signer::new);
    }

    /** The one that carries the secret, if any does. */
    Optional<String> field() {
        return field;
    }

    /** @throws Failure if the request has no usable secret */
    Map<String, String> headers(Fields request, String id, Instant now, byte[] body) {
        byte[] key = StandardWebhooks.key(
                        field.map(name -> request.text(name, "the signature")).orElse(secret))
                .orElseThrow(() -> new Failure("the request's " + secret + " for " + request.locality() + " must be "
                        + StandardWebhooks.SECRET_FORM));
        String timestamp = Long.toString(now.getEpochSecond());
        return Map.of(
                StandardWebhooks.ID,
                id,
                StandardWebhooks.TIMESTAMP,
                timestamp,
                StandardWebhooks.SIGNATURE,
                StandardWebhooks.signature(key, id, timestamp, body));
    }
}
