package io.klaimflow.connectors.http;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.SiteSettings;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns calls into one site's requests. */
final class Requests {
    private static final String METHOD = "method";
    private static final String HEADERS = "headers";
    private static final String BODY = "body";
    private static final String KEY_HEADER = "idempotency_header";
    private static final String KEY_QUOTED = "idempotency_quoted";
    static final List<String> KEYS =
            List.of(METHOD, HEADERS, BODY, KEY_HEADER, KEY_QUOTED, Signer.KEY, UrlField.ALLOW_HOSTS);

    static final String USER_AGENT = "klaimflow";

    private static final List<String> METHODS = List.of("POST", "GET", "PUT", "PATCH", "DELETE");
    private static final Set<String> CLIENTS_OWN =
            Set.of("connection", "content-length", "expect", "host", "transfer-encoding", "upgrade");

    private final String locality;
    private final Destination destination;
    private final String method;
    private final BodyFormat format;
    private final String keyHeader;
    private final boolean keyQuoted;
    private final Optional<Signer> signer;
    private final Map<String, HeaderTemplate> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final Set<String> secretFields = new HashSet<>();

    /** The fields that are left out of the body. */
    private final Set<String> consumed = new HashSet<>();

    Requests(SiteSettings site) {
        this.locality = site.locality();
        this.destination = Destination.of(site);
        this.method = site.choice(METHOD, METHODS, name -> name).orElse("POST");
        this.format = site.choice(BODY, List.of(BodyFormat.values()), BodyFormat::spelling)
                .orElse(BodyFormat.JSON);
        this.keyHeader = site.text(KEY_HEADER).orElse("Idempotency-Key");
        this.keyQuoted = site.flag(KEY_QUOTED).orElse(false);
        this.signer = Signer.of(site);
        if (isGet() && site.values().containsKey(BODY)) {
            throw site.wrong(BODY, "cannot be set with the method GET, which has none");
        }
        requireHeaderName(site, KEY_HEADER, keyHeader);
        site.table(HEADERS).forEach((name, value) -> addHeader(site, new HeaderTemplate(name, value)));
        addDefault("Accept", "application/json, */*;q=0.5");
        addDefault("User-Agent", USER_AGENT);
        if (!isGet()) {
            addDefault("Content-Type", format.contentType());
        }
        signer.flatMap(Signer::field).ifPresent(secretFields::add);
        consumed.addAll(secretFields);
        if (destination instanceof UrlField) {
            consumed.addAll(destination.fields());
        }
    }

    private void addHeader(SiteSettings site, HeaderTemplate header) {
        // Until it is known to be a name, it may be a whole header line with its secret.
        requireHeaderName(site, HEADERS, header.name());
        String key = HEADERS + "." + header.name();
        if (header.name().equalsIgnoreCase(keyHeader)) {
            throw site.wrong(key, "cannot be set, since it carries each call's own key");
        } else if (signer.isPresent() && Signer.HEADERS.contains(header.name().toLowerCase(Locale.ROOT))) {
            throw site.wrong(key, "cannot be set beside " + Signer.KEY);
        } else if (!header.isValid()) {
            throw site.wrong(key, "must be printable ASCII, without a line break");
        } else if (headers.put(header.name(), header) != null) {
            throw site.wrong(key, "is given twice");
        }
        consumed.addAll(header.fields());
        if (Credentials.areInHeader(header.name())) {
            secretFields.addAll(header.fields());
        }
    }

    private void addDefault(String name, String value) {
        headers.putIfAbsent(name, new HeaderTemplate(name, value));
    }

    private static void requireHeaderName(SiteSettings site, String key, String name) {
        if (!name.matches("[A-Za-z0-9!#$%&'*+.^_`|~-]+")) {
            throw site.wrong(key, "has a header name that is not valid; use letters, digits and -");
        } else if (CLIENTS_OWN.contains(name.toLowerCase(Locale.ROOT))) {
            throw site.wrong(key, "cannot name " + name + ", which the HTTP client sets");
        }
    }

    String address() {
        return destination.address();
    }

    Set<String> consumedFields() {
        return Set.copyOf(consumed);
    }

    Set<String> urlFields() {
        return destination.fields();
    }

    Set<String> secretFields() {
        return Set.copyOf(secretFields);
    }

    /** The text without the credentials of a request that this has built. */
    String censor(String text, Request sent, boolean isSuccess) {
        if (isSuccess) {
            return Credentials.censorData(
                    text,
                    sent,
                    name -> !headers.containsKey(name)
                            || headers.get(name).fields().isEmpty());
        }
        return Credentials.censor(
                text, sent, destination instanceof UrlTemplate template ? template.credentials() : List.of());
    }

    boolean hasAuthorization() {
        return headers.containsKey(Request.AUTHORIZATION)
                || (destination instanceof UrlTemplate template && template.hasUser());
    }

    /** @throws Failure if the call's request does not fit the site */
    Request build(Service.Call call, Instant now) {
        Fields fields = new Fields(locality, call.request());
        Url url = destination.fill(fields);
        Map<String, String> filled = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        url.basicAuthorization().ifPresent(value -> filled.put(Request.AUTHORIZATION, value));
        headers.forEach((name, header) -> filled.put(name, header.fill(fields)));
        if (call.isKeyed()) {
            filled.put(keyHeader, keyQuoted ? '"' + call.key() + '"' : call.key());
        }
        Fields rest = fields.without(consumed);
        byte[] body = (isGet() ? "" : format.write(rest, destination.fields())).getBytes(StandardCharsets.UTF_8);
        signer.ifPresent(signing -> filled.putAll(signing.headers(fields, call.key(), now, body)));
        return new Request(
                method,
                isGet() ? withQuery(url, rest.without(destination.fields())) : url,
                destination.mustBePublic(url.origin()),
                filled,
                body);
    }

    private Url withQuery(Url url, Fields rest) {
        String[] parts = url.target().split("\\?", 2);
        Set<String> taken = Stream.of(parts.length == 1 ? new String[0] : parts[1].split("&", -1))
                .map(parameter -> Url.decode(parameter.split("=", 2)[0]))
                .collect(Collectors.toSet());
        StringJoiner target =
                new StringJoiner("&", url.target() + (parts.length == 1 ? "?" : "&"), "").setEmptyValue(url.target());
        rest.object("the URL").forEach((name, value) -> {
            if (taken.contains(name)) {
                throw new Failure("the request's field " + Json.excerpt(new Value.Str(name))
                        + " would override a parameter in the URL of " + locality);
            }
            (value instanceof Value.Seq list ? list.items() : List.of(value))
                    .stream()
                            .filter(item -> !(item instanceof Value.Null))
                            .forEach(item -> target.add(Url.encode(name) + "=" + Url.encode(Fields.spell(item))));
        });
        return new Url(url.origin(), url.userInfo(), target.toString());
    }

    private boolean isGet() {
        return method.equals("GET");
    }
}
