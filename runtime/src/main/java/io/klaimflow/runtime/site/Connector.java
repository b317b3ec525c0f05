package io.klaimflow.runtime.site;

import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Stream;

/**
 * Makes the endpoints of one kind of URL. Implementations are listed in {@code META-INF/services} under this interface's
 * name. Every command makes the endpoints of all sites, so that must check the settings, but connect to nothing and load no
 * client library.
 */
public sealed interface Connector {
    /** How its URLs begin, in lower case, as in {@code kafka://}. */
    List<String> prefixes();

    default boolean accepts(String url) {
        return prefixes().stream().anyMatch(prefix -> url.regionMatches(true, 0, prefix, 0, prefix.length()));
    }

    /** The keys that its sites may have besides the URL. Any other has been refused before it is asked for an endpoint. */
    List<String> keys();

    non-sealed interface ToService extends Connector {
        /** @param classes finds the user's classes */
        Service service(SiteSettings site, ClassLoader classes);
    }

    non-sealed interface ToTopic extends Connector {
        /** @param classes finds the user's classes */
        Topic topic(SiteSettings site, ClassLoader classes);
    }

    non-sealed interface ToWebhook extends Connector {
        Webhook webhook(SiteSettings site);

        /**
         * Serves webhooks that this connector has made.
         *
         * @throws io.klaimflow.runtime.error.Refusal if it cannot listen, and then it serves none
         */
        Webhook.Listener listen(Map<Webhook, Webhook.Sink> sinks);
    }

    /** Those for the URL. The stream searches the class path only as far as it is read, since opening every jar is slow. */
    static Stream<Connector> of(String url) {
        return all().filter(connector -> connector.accepts(url));
    }

    static Stream<Connector> all() {
        return ServiceLoader.load(Connector.class, Connector.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get);
    }
}
