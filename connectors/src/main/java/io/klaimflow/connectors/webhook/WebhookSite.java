package io.klaimflow.connectors.webhook;

import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Webhook;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;

/** What configuration says of one webhook. */
record WebhookSite(String locality, URI url, Verifier verifier, int maxBody) implements Webhook {
    private static final int DEFAULT_MAX_BODY = 1 << 20;
    private static final int DEFAULT_PORT = 80;
    private static final int MAX_PORT = 65_535;

    static WebhookSite of(SiteSettings site) {
        return new WebhookSite(
                site.locality(),
                url(site),
                Verifier.of(site),
                site.size(MAX_BODY).orElse(DEFAULT_MAX_BODY));
    }

    private static URI url(SiteSettings site) {
        try {
            URI url = new URI(site.url()).parseServerAuthority();
            if (!"http".equalsIgnoreCase(url.getScheme())) {
                throw site.wrong(
                        SiteSettings.URL,
                        "must begin with http://, since a webhook listens without TLS; put a proxy in front that ends it");
            } else if (url.getHost() != null
                    && url.getPort() != 0
                    && url.getPort() <= MAX_PORT
                    && url.getRawUserInfo() == null
                    && url.getRawQuery() == null
                    && url.getRawFragment() == null) {
                return url.getRawPath().isEmpty() ? url.resolve("/") : url;
            }
        } catch (URISyntaxException e) {
            // Its message would quote the URL.
        }
        throw site.wrong(
                SiteSettings.URL, "must be the host, port and path to listen at, as in http://127.0.0.1:8480/payments");
    }

    InetSocketAddress socket() {
        return new InetSocketAddress(url.getHost(), url.getPort() < 0 ? DEFAULT_PORT : url.getPort());
    }

    /** The path is left out, since it may be all that keeps strangers away. */
    @Override
    public String address() {
        return "http://" + url.getRawAuthority();
    }

    @Override
    public String toString() {
        return locality + " at " + address();
    }
}
