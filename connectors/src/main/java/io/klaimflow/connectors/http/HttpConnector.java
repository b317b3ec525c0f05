package io.klaimflow.connectors.http;

import io.klaimflow.runtime.site.Connector;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.site.ServiceSettings;
import io.klaimflow.runtime.site.SiteSettings;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.Stream;

/** Makes the services at {@code http://} and {@code https://} URLs, and those whose URL comes from the request. */
public final class HttpConnector implements Connector.ToService {
    @Override
    public List<String> prefixes() {
        return List.of("http://", "https://");
    }

    @Override
    public boolean accepts(String url) {
        return UrlField.isOne(url) || Connector.ToService.super.accepts(url);
    }

    @Override
    public List<String> keys() {
        return Stream.of(Requests.KEYS, Replies.KEYS, List.of(AccessTokens.KEY), ServiceSettings.KEYS)
                .flatMap(List::stream)
                .toList();
    }

    @Override
    public Service service(SiteSettings site, ClassLoader classes) {
        return new HttpService(site, classes, Dialer.SYSTEM, InstantSource.system());
    }
}
