package io.klaimflow.connectors.http;

import io.klaimflow.connectors.CallThreads;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.runtime.site.SiteSettings;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** A whole URL that comes from the request, and the hosts that it may name. */
final class UrlField implements Destination {
    static final String ALLOW_HOSTS = "allow_hosts";

    private static final String ENTRY = "(?:\\*|\\*\\.[A-Za-z0-9_.-]+|" + Url.HOST + ")(?::[0-9]{1,5})?";
    private static final String EXAMPLE = "[\"*.example.com\", \"billing:8080\"]";

    private final String field;
    private final List<String> allowed;

    UrlField(SiteSettings site) {
        this.field = Fields.named(site.url()).orElseThrow();
        this.allowed = site
                .list(ALLOW_HOSTS, ENTRY, "a list of hosts, without scheme or path, as in " + EXAMPLE)
                .filter(hosts -> !hosts.isEmpty())
                .orElseThrow(() -> site.wrong(
                        ALLOW_HOSTS,
                        "must list the hosts that may be called, since the url comes from the request; write it as in "
                                + EXAMPLE))
                .stream()
                .map(host -> host.toLowerCase(Locale.ROOT))
                .toList();
    }

    static boolean isOne(String url) {
        return Fields.named(url).isPresent();
    }

    @Override
    public String address() {
        return "{" + field + "} at " + String.join(", ", allowed);
    }

    @Override
    public Set<String> fields() {
        return Set.of(field);
    }

    @Override
    public Url fill(Fields request) {
        String subject = "the request's {" + field + "} for " + request.locality();
        Url url;
        try {
            url = Url.parse(request.text(field, "the URL"));
        } catch (Url.Invalid e) {
            throw new Failure(subject + " " + e.problem());
        }
        if (url.userInfo() != null) {
            throw new Failure(subject + " cannot have a user or password; send those in a header");
        }
        if (mustBePublic(url.origin()) && !matchesPattern(url.origin())) {
            throw new Failure(subject + " names "
                    + CallThreads.cause(url.origin().authority()) + ", which is not in its " + ALLOW_HOSTS);
        }
        return url;
    }

    @Override
    public boolean mustBePublic(Origin origin) {
        return spellings(origin).noneMatch(allowed::contains);
    }

    private boolean matchesPattern(Origin origin) {
        return allowed.stream().filter(entry -> entry.startsWith("*")).anyMatch(pattern -> spellings(origin)
                .anyMatch(host -> host.endsWith(pattern.substring(1))));
    }

    private static Stream<String> spellings(Origin origin) {
        return Stream.of(origin.host(), origin.host() + ":" + origin.port());
    }
}
