package io.klaimflow.kafka;

import io.klaimflow.lang.value.Failure;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.producer.ProducerRecord;

/** What a topic is known to refuse. Asking it instead would cost a transaction for each such record. */
record RecordLimits(int maxBytes, String limitName, boolean needsKey) {
    /** At least what Kafka adds to a record that is alone in its batch. */
    private static final int FRAMING_BYTES = 100;

    static RecordLimits of(BrokerAdmin cluster) {
        Map<String, String> settings = cluster.settings(cluster.site.topic());
        int topicBytes = Optional.ofNullable(settings.get("max.message.bytes"))
                .map(Integer::valueOf)
                .orElse(Integer.MAX_VALUE);
        int requestBytes = cluster.clients.requestBytes();
        return new RecordLimits(
                Math.min(topicBytes, requestBytes),
                topicBytes <= requestBytes ? "the topic's max.message.bytes" : "the client's max.request.size",
                settings.getOrDefault("cleanup.policy", "").contains("compact"));
    }

    /** Throws a {@link Failure} if the record would be refused. */
    void check(ProducerRecord<byte[], byte[]> record) {
        if (record.key() == null && needsKey) {
            throw new Failure("the topic " + record.topic() + " is compacted, so a record's key cannot be null");
        } else if (bytes(record) > maxBytes) {
            throw new Failure("the record is too large: " + limitName + " is " + maxBytes + ", of which Kafka needs "
                    + FRAMING_BYTES);
        }
    }

    static int bytes(ProducerRecord<byte[], byte[]> record) {
        return FRAMING_BYTES
                + (record.key() == null ? 0 : record.key().length)
                + (record.value() == null ? 0 : record.value().length);
    }
}
