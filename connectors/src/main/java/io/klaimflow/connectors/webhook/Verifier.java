package io.klaimflow.connectors.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import io.klaimflow.connectors.Hmac;
import io.klaimflow.connectors.StandardWebhooks;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Webhook;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that a request comes from someone who knows one of the secrets, and finds the id that its scheme gives it. */
final class Verifier {
    /** What Stripe's and Standard Webhooks' own libraries allow. */
    private static final long TOLERANCE_SECONDS = 300;

    private static final String SCHEME = "scheme";
    private static final String SECRET = "secret";

    enum Scheme {
        STRIPE,
        STANDARD,
        GITHUB,
        BEARER,
        NONE;

        String spelling() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Scheme scheme;
    private final List<byte[]> keys;

    private Verifier(Scheme scheme, List<byte[]> keys) {
        this.scheme = scheme;
        this.keys = keys;
    }

    static Verifier of(SiteSettings site) {
        Value given = site.values().get(Webhook.VERIFY);
        if (new Value.Str(Scheme.NONE.spelling()).equals(given)) {
            return new Verifier(Scheme.NONE, List.of());
        }
        Map<String, Value> table = given instanceof Value.Obj object ? object.fields() : Map.of();
        Scheme scheme = Stream.of(Scheme.values())
                .filter(known -> known != Scheme.NONE
                        && new Value.Str(known.spelling()).equals(table.get(SCHEME))
                        && table.keySet().equals(Set.of(SCHEME, SECRET)))
                .findFirst()
                .orElseThrow(() -> site.wrong(Webhook.VERIFY, "must be given as in " + Webhook.VERIFY_FORM));
        Value secret = Objects.requireNonNull(table.get(SECRET));
        List<Value> secrets =
                secret instanceof Value.Seq list && !list.items().isEmpty() ? list.items() : List.of(secret);
        return new Verifier(
                scheme, secrets.stream().map(each -> key(site, scheme, each)).toList());
    }

    private static byte[] key(SiteSettings site, Scheme scheme, Value secret) {
        String setting = Webhook.VERIFY + "." + SECRET;
        if (!(secret instanceof Value.Str text) || text.value().isBlank()) {
            throw site.wrong(setting, "must be a string that is not empty, or a list of those");
        }
        return scheme == Scheme.STANDARD
                ? StandardWebhooks.key(text.value())
                        .orElseThrow(() -> site.wrong(setting, "must be " + StandardWebhooks.SECRET_FORM))
                : text.value().getBytes(UTF_8);
    }

    /** Why the request is not to be trusted, for its sender. */
    Optional<String> objection(Headers headers, byte[] body, Instant now) {
        return switch (scheme) {
            case NONE -> Optional.empty();
            case STRIPE -> {
                List<String> parts = parts(headers, "Stripe-Signature", ",");
                String time = parts.stream()
                        .filter(part -> part.startsWith("t="))
                        .findFirst()
                        .orElse("t=")
                        .substring("t=".length());
                yield mismatch(
                                "Stripe-Signature",
                                parts,
                                key -> "v1="
                                        + HexFormat.of()
                                                .formatHex(Hmac.sha256(key, (time + ".").getBytes(UTF_8), body)))
                        .or(() -> staleness(time, now));
            }
            case STANDARD -> {
                String id = first(headers, StandardWebhooks.ID);
                String time = first(headers, StandardWebhooks.TIMESTAMP);
                yield mismatch(
                                StandardWebhooks.SIGNATURE,
                                parts(headers, StandardWebhooks.SIGNATURE, " "),
                                key -> StandardWebhooks.signature(key, id, time, body))
                        .or(() -> staleness(time, now));
            }
            case GITHUB ->
                mismatch(
                        "X-Hub-Signature-256",
                        List.of(first(headers, "X-Hub-Signature-256")),
                        key -> "sha256=" + HexFormat.of().formatHex(Hmac.sha256(key, new byte[0], body)));
            case BEARER ->
                mismatch(
                        "Authorization",
                        List.of(first(headers, "Authorization").replaceFirst("(?i)^bearer +", "Bearer ")),
                        key -> "Bearer " + new String(key, UTF_8));
        };
    }

    /** The time of the comparison depends only on the length of what the sender gave. */
    private Optional<String> mismatch(String header, List<String> given, Function<byte[], String> expected) {
        boolean matches = false;
        for (byte[] key : keys) {
            byte[] right = expected.apply(key).getBytes(UTF_8);
            for (String candidate : given) {
                matches |= MessageDigest.isEqual(candidate.getBytes(UTF_8), right);
            }
        }
        return matches ? Optional.empty() : Optional.of("the header " + header + " is missing or wrong");
    }

    private static Optional<String> staleness(String time, Instant now) {
        return time.matches("[0-9]{1,18}") && Math.abs(now.getEpochSecond() - Long.parseLong(time)) <= TOLERANCE_SECONDS
                ? Optional.empty()
                : Optional.of("the signature's time is more than " + TOLERANCE_SECONDS + " s from the receiver's");
    }

    /** Null if the sender gave none. */
    @Nullable
    String id(Headers headers, Value body) {
        String own =
                switch (scheme) {
                    case STRIPE ->
                        body instanceof Value.Obj event && event.fields().get("id") instanceof Value.Str id
                                ? id.value()
                                : "";
                    case STANDARD -> first(headers, StandardWebhooks.ID);
                    case GITHUB -> first(headers, "X-GitHub-Delivery");
                    case BEARER, NONE -> "";
                };
        String id = own.isEmpty() ? first(headers, "Idempotency-Key").replaceFirst("^\"(.*)\"$", "$1") : own;
        return id.isEmpty() ? null : id;
    }

    private static String first(Headers headers, String name) {
        return Objects.requireNonNullElse(headers.getFirst(name), "").strip();
    }

    private static List<String> parts(Headers headers, String name, String separator) {
        return Stream.of(first(headers, name).split(separator, -1))
                .map(String::strip)
                .toList();
    }
}
