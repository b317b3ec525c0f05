package io.klaimflow.runtime.site;

import java.util.List;
import java.util.Optional;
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

    /** It searches the class path only as far as it must, since opening every jar is slow. */
    static Optional<Connector> of(String url) {
        return all().filter(connector -> connector.accepts(url)).findFirst();
    }

    static Stream<Connector> all() {
        return ServiceLoader.load(Connector.class, Connector.class.getClassLoader()).stream()
                .map(ServiceLoader.Provider::get);
    }
}
