package io.klaimflow.kafka;

import io.klaimflow.lang.value.Failure;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * What a topic is known to refuse. Asking it instead would cost a transaction for each such record.
 *
 * @param topicBytes the limit after compression
 * @param requestBytes the limit before it
 * @param compression the client's own, or else that in which the topic keeps its records
 */
record RecordLimits(int topicBytes, int requestBytes, String compression, boolean needsKey) {
    /** At least what Kafka adds to a record that is alone in its batch. */
    private static final int FRAMING_BYTES = 100;

    private static final String COMPRESSION = "compression.type";
    private static final String NONE = "none";
    private static final Set<String> CODECS = Set.of("gzip", "snappy", "lz4", "zstd");

    static RecordLimits of(BrokerAdmin cluster) {
        Map<String, String> settings = cluster.settings(cluster.site.topic());
        String ofTopic = settings.getOrDefault(COMPRESSION, NONE);
        return new RecordLimits(
                Optional.ofNullable(settings.get("max.message.bytes"))
                        .map(Integer::valueOf)
                        .orElse(Integer.MAX_VALUE),
                cluster.clients.requestBytes(),
                cluster.site.properties().getOrDefault(COMPRESSION, CODECS.contains(ofTopic) ? ofTopic : NONE),
                settings.getOrDefault("cleanup.policy", "").contains("compact"));
    }

    /** Throws a {@link Failure} if the record would be refused. Only the broker can tell whether one is small enough when compressed. */
    void check(ProducerRecord<byte[], byte[]> record) {
        long bytes = bytes(record);
        if (record.key() == null && needsKey) {
            throw new Failure("the topic " + record.topic() + " is compacted, so a record's key cannot be null");
        } else if (bytes > requestBytes) {
            throw new Failure(tooLarge("the client's max.request.size", requestBytes));
        } else if (bytes > topicBytes && compression.equals(NONE)) {
            throw new Failure(tooLarge("the topic's max.message.bytes", topicBytes) + "; it may fit with a "
                    + COMPRESSION + " among the site's properties");
        }
    }

    private static String tooLarge(String limit, int bytes) {
        return "the record is too large: " + limit + " is " + bytes + ", of which Kafka needs " + FRAMING_BYTES;
    }

    static long bytes(ProducerRecord<byte[], byte[]> record) {
        return FRAMING_BYTES + Records.bytes(record.key(), record.value(), record.headers());
    }
}
