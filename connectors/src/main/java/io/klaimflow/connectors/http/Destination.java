package io.klaimflow.connectors.http;

import io.klaimflow.runtime.site.SiteSettings;
import java.util.Set;

/** A site's {@code url}. */
sealed interface Destination permits UrlTemplate, UrlField {
    static Destination of(SiteSettings site) {
        return UrlField.isOne(site.url()) ? new UrlField(site) : new UrlTemplate(site);
    }

    /** Without secrets. */
    String address();

    /** The request's fields that it uses. */
    Set<String> fields();

    /** @throws io.klaimflow.lang.value.Failure if the request does not fit */
    Url fill(Fields request);

    /** Whether the host is known only by a pattern, and so must be at a public address. */
    boolean mustBePublic(Origin origin);
}
