package io.klaimflow.connectors.http;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.SiteSettings;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A URL with {@code {field}} in its path or its query's values. Whatever fills those, the host and the structure stay as they are. */
final class UrlTemplate {
    private static final Pattern PARTS =
            Pattern.compile("(?s)([^:]+)://(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\\?([^#]*))?");
    private static final Pattern FIELD = Pattern.compile("\\{([^{}/?&=]+)}");

    /** Also between encoded slashes, since some servers decode a path before they resolve its dots. */
    private static final Pattern DOT_SEGMENT = Pattern.compile("(?i)(?:^|%2F|%5C)(?:\\.|%2E){1,2}(?:$|;|%2F|%5C)");

    private static final int MAX_PORT = 65_535;

    private final String locality;
    private final String origin;
    private final @Nullable String userInfo;
    private final List<String> segments;
    private final List<String> parameters;
    private final Set<String> parameterNames = new HashSet<>();
    private final Set<String> fields = new HashSet<>();

    UrlTemplate(SiteSettings site) {
        Matcher parts = PARTS.matcher(site.url());
        if (!parts.matches()) {
            throw site.wrong(SiteSettings.URL, "has a #; write it as %23");
        }
        this.locality = site.locality();
        this.origin = parts.group(1).toLowerCase(Locale.ROOT) + "://" + parts.group(3);
        this.userInfo = parts.group(2);
        this.segments = List.of(parts.group(4).split("/", -1));
        this.parameters =
                parts.group(5) == null ? List.of() : List.of(parts.group(5).split("&", -1));
        List<String> names =
                parameters.stream().map(parameter -> parameter.split("=", 2)[0]).toList();
        if (FIELD.matcher(origin + userInfo + String.join("&", names)).find()) {
            throw site.wrong(SiteSettings.URL, "may have a {field} only in its path and in the values of its query");
        }
        requireValid(site);
        names.forEach(name -> parameterNames.add(decode(name)));
        FIELD.matcher(site.url()).results().forEach(field -> fields.add(field.group(1)));
    }

    private static void requireValid(SiteSettings site) {
        try {
            URI sample = new URI(FIELD.matcher(site.url()).replaceAll("x")).parseServerAuthority();
            if (sample.getHost() == null || sample.getPort() == 0 || sample.getPort() > MAX_PORT) {
                throw site.wrong(SiteSettings.URL, "needs a host, and any port must be from 1 to " + MAX_PORT);
            }
        } catch (URISyntaxException e) {
            throw site.wrong(SiteSettings.URL, "is not valid: " + e.getReason().toLowerCase(Locale.ROOT));
        }
    }

    /** Scheme, host and port. The rest may hold a secret, as the path of a webhook does. */
    String origin() {
        return origin;
    }

    Optional<String> basicAuthorization() {
        return Optional.ofNullable(userInfo)
                .map(given -> decode(given.contains(":") ? given : given + ":"))
                .map(pair -> "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(StandardCharsets.UTF_8)));
    }

    /**
     * The URL of a request.
     *
     * @param othersAsQuery whether the fields that the template does not name are added to the query
     * @throws Failure if the request does not fit
     */
    String fill(List<Value> request, boolean othersAsQuery) {
        Map<String, Value> object = fields.isEmpty() && !othersAsQuery ? Map.of() : object(request);
        StringJoiner path = new StringJoiner("/", origin, "");
        segments.forEach(segment -> path.add(segment(segment, object)));
        StringJoiner query = new StringJoiner("&", "?", "").setEmptyValue("");
        parameters.forEach(parameter -> query.add(substitute(parameter, object)));
        if (othersAsQuery) {
            object.forEach((name, value) -> addParameter(query, name, value));
        }
        return path.toString() + query;
    }

    private Map<String, Value> object(List<Value> request) {
        if (request.size() == 1 && request.get(0) instanceof Value.Obj object) {
            return object.fields();
        }
        throw new Failure("the URL of " + locality
                + " is filled from the request, which must be one object, as in out({id: 7})@" + locality);
    }

    private String segment(String template, Map<String, Value> object) {
        String filled = substitute(template, object);
        if (!filled.equals(template)
                && (filled.isEmpty() || DOT_SEGMENT.matcher(filled).find())) {
            throw new Failure("a part of the path of " + locality
                    + " cannot be empty, \".\" or \"..\", and the request's "
                    + FIELD.matcher(template).results().map(MatchResult::group).collect(Collectors.joining())
                    + " would make it so");
        }
        return filled;
    }

    private String substitute(String template, Map<String, Value> object) {
        return template.indexOf('{') < 0
                ? template
                : FIELD.matcher(template).replaceAll(field -> {
                    Value value = object.getOrDefault(field.group(1), Value.NULL);
                    if (value instanceof Value.Null || !(value instanceof Value.Scalar)) {
                        throw new Failure("the URL of " + locality + " needs a string, number or bool for "
                                + field.group() + ", but the request has "
                                + (object.containsKey(field.group(1)) ? Json.excerpt(value) : "no such field"));
                    }
                    return encode(value);
                });
    }

    private void addParameter(StringJoiner query, String name, Value value) {
        if (fields.contains(name)) {
            return;
        }
        if (parameterNames.contains(name)) {
            throw new Failure("the request's field " + Json.excerpt(new Value.Str(name))
                    + " would override a parameter in the URL of " + locality);
        }
        for (Value item : value instanceof Value.Seq list ? list.items() : List.of(value)) {
            if (!(item instanceof Value.Null)) {
                query.add(encode(name) + "=" + encode(item));
            }
        }
    }

    private static String encode(Value value) {
        return encode(value instanceof Value.Str text ? text.value() : Json.write(value));
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A");
    }

    private static String decode(String text) {
        return URLDecoder.decode(text.replace("+", "%2B"), StandardCharsets.UTF_8);
    }
}
