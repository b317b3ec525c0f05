package io.klaimflow.connectors.http;

import io.klaimflow.connectors.Bodies;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.SiteSettings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** OAuth 2's client credentials grant (RFC 6749, section 4.4). The token is kept in memory only, and all calls share it. */
final class AccessTokens {
    static final String KEY = "oauth2";

    private static final int MAX_BYTES = 1 << 20;
    private static final Duration MOST_MARGIN = Duration.ofMinutes(1);

    /** Nothing else of a refusal is shown, since it may repeat the credentials. */
    private static final Set<String> ERRORS = Set.of(
            "invalid_request",
            "invalid_client",
            "invalid_grant",
            "unauthorized_client",
            "unsupported_grant_type",
            "invalid_scope");

    /** Its message is fit for users. */
    static final class Unavailable extends Exception {
        private static final long serialVersionUID = 1L;

        final Duration pause;

        Unavailable(String cause, Duration pause) {
            super(cause);
            this.pause = pause;
        }
    }

    private final Request request;
    private final Connections connections;
    private final InstantSource clock;
    private final Lock lock = new ReentrantLock();
    private @Nullable String token;
    private Instant renewAt = Instant.MIN;

    private AccessTokens(SiteSettings oauth2, Connections connections, InstantSource clock) {
        this.connections = connections;
        this.clock = clock;
        Url url;
        try {
            url = Url.parse(oauth2.required(KEY + ".token_url"));
        } catch (Url.Invalid e) {
            throw oauth2.wrong(KEY + ".token_url", e.problem());
        }
        String credentials = BodyFormat.formEncode(oauth2.required(KEY + ".client_id")) + ":"
                + BodyFormat.formEncode(oauth2.required(KEY + ".client_secret"));
        String form = "grant_type=client_credentials"
                + oauth2.text(KEY + ".scope")
                        .filter(scope -> !scope.isEmpty())
                        .map(scope -> "&scope=" + BodyFormat.formEncode(scope))
                        .orElse("");
        this.request = new Request(
                "POST",
                url,
                false,
                Map.of(
                        Request.AUTHORIZATION,
                        Url.basic(credentials),
                        "Content-Type",
                        BodyFormat.FORM.contentType(),
                        "Accept",
                        BodyFormat.JSON.contentType(),
                        "User-Agent",
                        Requests.USER_AGENT),
                form.getBytes(StandardCharsets.UTF_8));
    }

    static Optional<AccessTokens> of(SiteSettings site, Connections connections, InstantSource clock) {
        return site.section(KEY, List.of("token_url", "client_id", "client_secret", "scope"))
                .map(oauth2 -> new AccessTokens(oauth2, connections, clock));
    }

    /** Goes before the cause when no token could be had. */
    String failure() {
        return "cannot get a token from " + request.url().origin() + ": ";
    }

    /** @param refused a token that the service has just refused. Calls that report the same one share one renewal. */
    String get(@Nullable String refused) throws Unavailable, IOException, InterruptedException {
        lock.lockInterruptibly();
        try {
            String known = token;
            if (known != null && !known.equals(refused) && clock.instant().isBefore(renewAt)) {
                return known;
            }
            token = null;
            return renew();
        } finally {
            lock.unlock();
        }
    }

    private String renew() throws Unavailable, IOException {
        Instant asked = clock.instant();
        Connection connection = connections.take(request);
        Response response;
        try {
            response = connection.exchange(request, MAX_BYTES, head -> {});
        } finally {
            connections.release(connection);
        }
        Map<String, Value> fields = fields(response);
        if (!response.isSuccess()) {
            String error = text(fields, "error");
            throw new Unavailable(
                    "status " + response.status() + (ERRORS.contains(error) ? " (" + error + ")" : ""),
                    RetryAfter.pause(response.headers(), asked).orElse(Duration.ZERO));
        }
        String fresh = text(fields, "access_token");
        if (!fresh.matches("[\\x21-\\x7e]+")) {
            throw new Unavailable("its reply has no usable access_token", Duration.ZERO);
        }
        token = fresh;
        renewAt = renewal(asked, text(fields, "expires_in"));
        return fresh;
    }

    /** A token of unknown life is used until it is refused. Some providers give the seconds as a string. */
    private static Instant renewal(Instant asked, String seconds) {
        if (!seconds.matches("[0-9]{1,12}(\\.[0-9]+)?")) {
            return Instant.MAX;
        }
        Duration life = Duration.ofMillis((long) (Double.parseDouble(seconds) * 1000));
        Duration margin = life.dividedBy(4);
        return asked.plus(life).minus(margin.compareTo(MOST_MARGIN) < 0 ? margin : MOST_MARGIN);
    }

    private static Map<String, Value> fields(Response response) {
        try {
            return Bodies.value(response.text()) instanceof Value.Obj object ? object.fields() : Map.of();
        } catch (Failure unusable) {
            return Map.of();
        }
    }

    private static String text(Map<String, Value> fields, String name) {
        Value value = fields.get(name);
        return value instanceof Value.Str || value instanceof Value.Num ? Fields.spell(value) : "";
    }
}
