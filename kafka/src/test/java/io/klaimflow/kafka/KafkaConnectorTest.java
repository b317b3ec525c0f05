package io.klaimflow.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Connector;
import io.klaimflow.runtime.site.SiteSettings;
import io.klaimflow.runtime.site.Topic;
import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaConnectorTest {
    private static Topic topic(Connector.ToTopic connector, String url) {
        return connector.topic(SiteSettings.of("events", url), KafkaConnectorTest.class.getClassLoader());
    }

    @ParameterizedTest
    @ValueSource(strings = {"kafka://one:9092/a.b_c-d", "kafka://one:9092,[::1]:9093,127.0.0.1:9094/t"})
    void theAddressIsTheUrl(String url) {
        assertThat(topic(new KafkaConnector(), url).address()).isEqualTo(url);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "kafka://one/t",
                "kafka://one:9092",
                "kafka://one:9092/",
                "kafka://one:9092/a/b",
                "kafka://one:9092/t?password=hunter2",
                "kafka://app:hunter2@one:9092/t"
            })
    void anotherFormIsRefusedUnseen(String url) {
        assertThatThrownBy(() -> topic(new KafkaConnector(), url))
                .isInstanceOf(Refusal.class)
                .hasMessageContainingAll("kafka://HOST:PORT/TOPIC", "[sites.events.properties]")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aTopicThatIsNotUsedNeedsNoneOfKafkasClasses() throws Exception {
        ClassLoader withoutKafka = new ClassLoader(getClass().getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.startsWith("org.apache.kafka.") || name.startsWith("io.klaimflow.kafka.")) {
                    throw new ClassNotFoundException(name);
                }
                return super.loadClass(name, resolve);
            }
        };
        URL module = KafkaConnector.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {module}, withoutKafka)) {
            Connector.ToTopic connector = loader.loadClass(KafkaConnector.class.getName())
                    .asSubclass(Connector.ToTopic.class)
                    .getConstructor()
                    .newInstance();
            topic(connector, "kafka://one:9092/t").close();
            assertThatThrownBy(topic(connector, "kafka://one:9092/t")::feed).isInstanceOf(NoClassDefFoundError.class);
        }
    }
}
