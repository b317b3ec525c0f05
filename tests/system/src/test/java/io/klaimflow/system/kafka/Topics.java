package io.klaimflow.system.kafka;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Connector;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.system.harness.Kafka;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Topics as the runtime gets them, each as if in a process of its own. */
final class Topics implements AutoCloseable {
    private final List<Topic> opened = new ArrayList<>();

    Topic open(String url) {
        return open(url, Map.of());
    }

    Topic open(String url, Map<String, String> properties) {
        return open(url, properties, Map.of());
    }

    Topic open(String url, Map<String, String> properties, Map<String, String> settings) {
        Map<String, Value> table = new HashMap<>();
        properties.forEach((name, value) -> table.put(name, new Value.Str(value)));
        Map<String, Value> values = new HashMap<>(Map.of("url", new Value.Str(url), "properties", Value.Obj.of(table)));
        settings.forEach((name, value) -> values.put(name, new Value.Str(value)));
        SiteSettings site = new SiteSettings("events", values, "");
        Topic topic = ((Connector.ToTopic) Connector.of(url).findFirst().orElseThrow())
                .topic(site, Topics.class.getClassLoader());
        opened.add(topic);
        return topic;
    }

    static List<List<Value>> tuples(String... json) {
        return Stream.of(json).map(Json::parseTuple).toList();
    }

    /** Tries until there is no outage, as the runtime does. */
    static <T> T despiteOutages(Supplier<T> call) throws Exception {
        List<T> result = new ArrayList<>();
        Kafka.await("the outage is over", () -> {
            try {
                return result.add(call.get());
            } catch (StoreException.Outage outage) {
                return false;
            }
        });
        return result.get(0);
    }

    @Override
    public void close() {
        opened.forEach(Topic::close);
    }
}
