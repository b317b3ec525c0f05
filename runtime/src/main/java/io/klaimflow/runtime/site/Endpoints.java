package io.klaimflow.runtime.site;

import io.klaimflow.runtime.error.Refusal;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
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

    /** By service; see {@link Service#secretFields}. */
    public Map<String, Set<String>> secretFields() {
        return services.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, service -> service.getValue()
                .secretFields()));
    }

    /** By service; see {@link Service#unrecordedFields}. */
    public Map<String, Set<String>> unrecordedFields() {
        return services.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, service -> service.getValue()
                .unrecordedFields()));
    }

    public String table(String locality) {
        return tables.getOrDefault(locality, locality);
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
