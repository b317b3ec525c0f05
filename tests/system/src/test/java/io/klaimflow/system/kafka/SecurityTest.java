package io.klaimflow.system.kafka;

import static io.klaimflow.system.kafka.Topics.despiteOutages;
import static io.klaimflow.system.kafka.Topics.tuples;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.site.Feed;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.system.harness.Kafka;
import io.klaimflow.system.harness.KafkaLog;
import io.klaimflow.system.harness.Slow;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Client properties reach Kafka, and no message. */
class SecurityTest {
    private final Kafka kafka = Kafka.shared();
    private final KafkaLog log = kafka.newTopic(1, "cleanup.policy", "compact", "max.message.bytes", "100000");

    @AutoClose
    private final Topics topics = new Topics();

    SecurityTest() throws Exception {}

    /** Without the right to see the topic's settings, only the broker can tell which records it refuses. */
    @Test
    void theDocumentedRightsAreEnoughOverTlsAndSasl() throws Exception {
        Topic topic = topics.open(log.secureUrl(), kafka.credentials(Kafka.PASSWORD));
        assertThatThrownBy(topic::prepareToPublish)
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContainingAll(log.name(), "refuses this client");
        kafka.allow(AclOperation.WRITE, ResourceType.TOPIC, log.name());
        assertThatThrownBy(topic::prepareToPublish)
                .hasMessageContainingAll(log.marks().name(), "cleanup.policy=compact");
        log.marks().create(1, "cleanup.policy", "compact");
        kafka.allow(AclOperation.WRITE, ResourceType.TOPIC, log.marks().name());
        kafka.allow(AclOperation.READ, ResourceType.TOPIC, log.marks().name());
        kafka.allow(AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, "klaim-");

        List<List<Value>> batch = tuples(
                "[\"a\", 1]", "[null, 2]", "[\"c\", 3]", "[\"d\", \"" + "x".repeat(100_000) + "\"]", "[\"e\", 5]");
        Topic.Mark mark = despiteOutages(() -> topic.publish(log.name(), 1, 1, batch));
        assertThat(mark.refused()).containsOnlyKeys(1, 3);

        assertThat(log.committed()).containsExactly("a=1", "c=3", "e=5");

        kafka.allow(AclOperation.READ, ResourceType.TOPIC, log.name());
        Feed feed = topic.feed();
        String start = feed.start();
        Kafka.await(
                "a record is read",
                () -> !feed.read(start, new Limit(1, 1000)).entries().isEmpty());
    }

    /** Kafka's client would split such a batch and send it again without end. */
    @Test
    @Slow
    void aLargeRecordAmongTinyOnesIsRefusedWithoutTheRightToSeeASmallLimit() throws Exception {
        log.set("max.message.bytes", "5000");
        log.marks().create(1, "cleanup.policy", "compact");
        kafka.allow(AclOperation.WRITE, ResourceType.TOPIC, log.name());
        kafka.allow(AclOperation.WRITE, ResourceType.TOPIC, log.marks().name());
        kafka.allow(AclOperation.READ, ResourceType.TOPIC, log.marks().name());
        kafka.allow(AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, "klaim-");
        Topic topic = topics.open(log.secureUrl(), kafka.credentials(Kafka.PASSWORD));

        Topic.Mark mark = topic.publish(
                log.name(), 1, 1, tuples("[\"a\", 1]", "[\"b\", \"" + "x".repeat(6000) + "\"]", "[\"c\", null]"));
        assertThat(mark.refused()).containsOnlyKeys(1);
        assertThat(mark.refused().get(1)).contains("larger than");
        assertThat(log.committed()).containsExactly("a=1", "c=<tombstone>");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            sasl.jaas.config        | org.apache.kafka.common.security.plain.PlainLoginModule required username="app" password="hunter2"; | Authentication failed
            sasl.jaas.config        | org.apache.kafka.common.security.plain.PlainLoginModule required password=a hunter2; | sasl.jaas.config must have the form
            sasl.jaas.config        | a hunter2;  | sasl.jaas.config must have the form
            ssl.truststore.password | hunter2     | password was incorrect
            security.protocol       | hunter2     | sites.events.properties.security.protocol is not valid
            retries                 | hunter2     | sites.events.properties.retries is not valid
            request.timeout.ms      | hunter2     | sites.events.properties.request.timeout.ms must be a whole number
            ssl.keystore.pasword    | hunter2     | ssl.keystore.password
            isolation.level         | hunter2     | can only be read_committed
            group.id                | hunter2     | positions are kept in the store
            """)
    void aWrongPropertyStopsWithItsCauseAndWithoutItsValue(String name, String value, String cause) {
        Map<String, String> properties = new HashMap<>(kafka.credentials(Kafka.PASSWORD));
        properties.put(name, value);
        assertThatThrownBy(() -> topics.open(log.secureUrl(), properties).prepareToPublish())
                .isInstanceOfAny(StoreException.Setup.class, Refusal.class)
                .hasMessageContaining(cause)
                .hasMessageNotContainingAny("hunter2", Kafka.PASSWORD)
                .hasNoCause();
    }
}
