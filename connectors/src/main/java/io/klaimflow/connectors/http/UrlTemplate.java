package io.klaimflow.connectors.http;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.runtime.site.SiteSettings;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A URL with {@code {field}} in its path or its query's values. Whatever fills those, the host and the structure stay as they are. */
final class UrlTemplate implements Destination {
    private static final Pattern PARTS = Pattern.compile("(?s)([^:]+://[^/?#]*)([^?#]*)(?:\\?([^#]*))?");
    private static final Pattern FIELD = Pattern.compile("\\{([^{}/?&=]+)}");
    private static final Pattern NOT_ASCII = Pattern.compile("[^\\x00-\\x7f]+");

    /** Also between encoded slashes, since some servers decode a path before they resolve its dots. */
    private static final Pattern DOT_SEGMENT = Pattern.compile("(?i)(?:^|%2F|%5C)(?:\\.|%2E){1,2}(?:$|;|%2F|%5C)");

    private final Url sample;
    private final List<String> segments;
    private final @Nullable String query;
    private final Set<String> fields;

    UrlTemplate(SiteSettings site) {
        Matcher parts = PARTS.matcher(site.url());
        if (!parts.matches()) {
            throw site.wrong(SiteSettings.URL, "has a #; write it as %23");
        }
        this.segments = List.of((parts.group(2).isEmpty() ? "/" : parts.group(2)).split("/", -1));
        this.query = parts.group(3);
        if (FIELD.matcher(parts.group(1) + (query == null ? "" : query.replaceAll("=[^&]*", "")))
                .find()) {
            throw site.wrong(
                    SiteSettings.URL,
                    "may have a {field} only in its path and in the values of its query, or be nothing but one");
        }
        try {
            this.sample = Url.parse(FIELD.matcher(site.url()).replaceAll("x"));
        } catch (Url.Invalid e) {
            throw site.wrong(SiteSettings.URL, e.problem());
        }
        this.fields =
                FIELD.matcher(site.url()).results().map(field -> field.group(1)).collect(Collectors.toSet());
        if (site.values().containsKey(UrlField.ALLOW_HOSTS)) {
            throw site.wrong(
                    UrlField.ALLOW_HOSTS, "is only for a url that comes from the request, as in url = \"{url}\"");
        }
    }

    @Override
    public String address() {
        return sample.origin().toString();
    }

    @Override
    public Set<String> fields() {
        return fields;
    }

    @Override
    public boolean mustBePublic(Origin origin) {
        return false;
    }

    List<String> credentials() {
        return Credentials.inTarget(String.join("/", segments) + (query == null ? "" : "?" + query));
    }

    boolean hasUser() {
        return sample.userInfo() != null;
    }

    @Override
    public Url fill(Fields request) {
        if (fields.isEmpty()) {
            return sample;
        }
        StringJoiner path = new StringJoiner("/");
        segments.forEach(segment -> path.add(segment(segment, request)));
        String target = path + (query == null ? "" : "?" + substitute(query, request));
        return new Url(
                sample.origin(),
                sample.userInfo(),
                NOT_ASCII.matcher(target).replaceAll(letters -> Url.encode(letters.group())));
    }

    private static String segment(String template, Fields request) {
        String filled = substitute(template, request);
        if (!filled.equals(template)
                && (filled.isEmpty() || DOT_SEGMENT.matcher(filled).find())) {
            throw new Failure("a part of the path of " + request.locality()
                    + " cannot be empty, \".\" or \"..\", and the request's "
                    + FIELD.matcher(template).results().map(MatchResult::group).collect(Collectors.joining())
                    + " would make it so");
        }
        return filled;
    }

    private static String substitute(String template, Fields request) {
        return FIELD.matcher(template).replaceAll(field -> Url.encode(request.text(field.group(1), "the URL")));
    }
}
