package io.klaimflow.runtime.connect;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.runtime.Refusal;
import io.klaimflow.runtime.store.Space;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What configuration says of the localities that are not spaces, by locality. Making one connects to nothing.
 *
 * @param tables the names of users' tables, where they are not the locality's own
 */
public record Endpoints(Map<String, Service> services, Map<String, Topic> topics, Map<String, String> tables)
        implements AutoCloseable {
    public static final Endpoints NONE = new Endpoints(Map.of(), Map.of(), Map.of());

    public Service service(String locality) {
        return require(services.get(locality), locality, "a service", "https://HOST/PATH or java:CLASS");
    }

    public Topic topic(String locality) {
        return require(topics.get(locality), locality, "a Kafka topic", "kafka://HOST:PORT/TOPIC");
    }

    public String table(String locality) {
        return tables.getOrDefault(locality, locality);
    }

    /** Refuses a site of another kind than the locality's. */
    public void requireFit(Space locality) {
        String name = locality.name();
        if (services.containsKey(name) && !(locality.kind() instanceof Locality.Service)) {
            throw new Refusal(
                    "the site of " + name + " is a service, so it must be declared as newloc(" + name + " : service)");
        }
        if (topics.containsKey(name) && !(locality.kind() instanceof Locality.Kafka)) {
            throw new Refusal("the site of " + name + " is a Kafka topic, so it must be declared as newloc(" + name
                    + " : kafka)");
        }
    }

    private static <T> T require(@Nullable T endpoint, String locality, String kind, String url) {
        if (endpoint == null) {
            throw new Refusal(locality + " is " + kind + ", so it needs a site: give --site " + locality + "=" + url
                    + ", or a url under [sites." + locality + "] in klaim.toml");
        }
        return endpoint;
    }

    @Override
    public void close() {
        services.values().forEach(Service::close);
        topics.values().forEach(Topic::close);
    }
}
