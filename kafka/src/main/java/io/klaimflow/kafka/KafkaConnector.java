package io.klaimflow.kafka;

import io.klaimflow.runtime.site.Connector;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Topic;
import java.util.List;

/** {@code kafka://HOST:PORT/TOPIC}. */
public final class KafkaConnector implements Connector.ToTopic {
    @Override
    public List<String> prefixes() {
        return List.of(KafkaSite.SCHEME);
    }

    @Override
    public List<String> keys() {
        return KafkaSite.KEYS;
    }

    @Override
    public Topic topic(SiteSettings site, ClassLoader classes) {
        return new KafkaTopic(KafkaSite.of(site), classes);
    }
}
