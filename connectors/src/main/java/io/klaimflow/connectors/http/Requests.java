package io.klaimflow.connectors.http;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.SiteSettings;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Turns tuples into one site's requests. No part of a tuple goes into a header. */
final class Requests {
    private static final String METHOD = "method";
    private static final String HEADERS = "headers";
    private static final String KEY_HEADER = "idempotency_header";
    private static final String KEY_QUOTED = "idempotency_quoted";
    static final List<String> KEYS = List.of(METHOD, HEADERS, KEY_HEADER, KEY_QUOTED);

    private static final List<String> METHODS = List.of("POST", "GET", "PUT", "PATCH", "DELETE");
    private static final Set<String> CLIENTS_OWN =
            Set.of("connection", "content-length", "expect", "host", "transfer-encoding", "upgrade");

    private final UrlTemplate url;
    private final String method;
    private final String keyHeader;
    private final boolean keyQuoted;
    private final Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Requests(SiteSettings site) {
        this.url = new UrlTemplate(site);
        this.method = site.choice(METHOD, METHODS, name -> name).orElse("POST");
        this.keyHeader = site.text(KEY_HEADER).orElse("Idempotency-Key");
        this.keyQuoted = site.flag(KEY_QUOTED).orElse(false);
        requireHeaderName(site, KEY_HEADER, keyHeader);
        site.table(HEADERS).forEach((name, value) -> addHeader(site, name, value));
        headers.putIfAbsent("Accept", "application/json, */*;q=0.5");
        headers.putIfAbsent("User-Agent", "klaimflow");
        url.basicAuthorization().ifPresent(value -> headers.putIfAbsent("Authorization", value));
        if (!isGet()) {
            headers.putIfAbsent("Content-Type", "application/json");
        }
    }

    private void addHeader(SiteSettings site, String name, String value) {
        // Until it is known to be a name, it may be a whole header line with its secret.
        requireHeaderName(site, HEADERS, name);
        String key = HEADERS + "." + name;
        if (name.equalsIgnoreCase(keyHeader)) {
            throw site.wrong(key, "cannot be set, since it carries each call's own key");
        } else if (!value.matches("[\\t\\x20-\\x7e]*")) {
            throw site.wrong(key, "must be printable ASCII, without a line break");
        } else if (headers.put(name, value) != null) {
            throw site.wrong(key, "is given twice");
        }
    }

    private static void requireHeaderName(SiteSettings site, String key, String name) {
        if (!name.matches("[A-Za-z0-9!#$%&'*+.^_`|~-]+")) {
            throw site.wrong(key, "has a header name that is not valid; use letters, digits and -");
        } else if (CLIENTS_OWN.contains(name.toLowerCase(Locale.ROOT))) {
            throw site.wrong(key, "cannot name " + name + ", which the HTTP client sets");
        }
    }

    String origin() {
        return url.origin();
    }

    /** @throws Failure if the tuple does not fit the URL */
    void check(List<Value> tuple) {
        url.fill(tuple, isGet());
    }

    /** @throws Failure if the tuple does not fit the URL */
    HttpRequest build(@Nullable String key, List<Value> tuple, UnaryOperator<HttpRequest.BodyPublisher> guard) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url.fill(tuple, isGet())));
        headers.forEach(request::header);
        if (key != null) {
            request.header(keyHeader, keyQuoted ? '"' + key + '"' : key);
        }
        HttpRequest.BodyPublisher body = isGet()
                ? HttpRequest.BodyPublishers.noBody()
                : HttpRequest.BodyPublishers.ofString(
                        tuple.size() == 1 ? Json.write(tuple.get(0)) : Json.writeTuple(tuple));
        return request.method(method, guard.apply(body)).build();
    }

    private boolean isGet() {
        return method.equals("GET");
    }
}
