package io.klaimflow.kafka;

import io.klaimflow.lang.syntax.Spelling;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.runtime.error.Refusal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Makes Kafka's clients from our defaults and the user's properties. */
final class Clients {
    /** Held here because the log manager forgets the settings of a logger that nobody holds. */
    private static final Logger KAFKA_LOG = Logger.getLogger("org.apache.kafka");

    private static final int PATIENCE_MILLIS = 10_000;
    private static final int BATCH_BYTES = 64 << 10;

    /** Room for any tuple, so that the topic's own limit is the one that counts. */
    private static final int REQUEST_BYTES = Limits.MAX_VALUE_BYTES + (1 << 20);

    static {
        // A level from the user's own logging configuration means that the log is wanted.
        if (KAFKA_LOG.getLevel() == null) {
            KAFKA_LOG.setLevel(Level.OFF);
        }
    }

    private final KafkaSite site;
    private final ClassLoader classes;

    Clients(KafkaSite site, ClassLoader classes) {
        this.site = site;
        this.classes = classes;
        refuseUnknownProperties();
    }

    /** Kafka ignores them, so a misspelt {@code security.protocol} would mean plain text. */
    private void refuseUnknownProperties() {
        Set<String> known = new TreeSet<>(AdminClientConfig.configNames());
        known.addAll(ConsumerConfig.configNames());
        known.addAll(ProducerConfig.configNames());
        Set<String> given = site.properties().keySet();
        if (given.stream()
                .anyMatch(name -> known.contains(name) && name.matches(".*\\.(class|classes|providers|reporters)"))) {
            return; // A plug-in may have properties of its own.
        }
        for (String name : given) {
            if (!known.contains(name)) {
                throw new Refusal("unknown key '" + site.key(name) + "'; "
                        + Spelling.hint(name, List.copyOf(known), "Kafka's clients have no such property"));
            }
        }
    }

    /** How long a broker may take to answer. All other timeouts follow from it. */
    int patienceMillis() {
        return number("request.timeout.ms", PATIENCE_MILLIS);
    }

    int requestBytes() {
        return number("max.request.size", REQUEST_BYTES);
    }

    /** The most that a batch of records is ever to hold. */
    int batchBytes() {
        return Math.max(BATCH_BYTES, wantedBatchBytes());
    }

    private int wantedBatchBytes() {
        return "0".equals(site.properties().get("batch.size")) ? 0 : number("batch.size", BATCH_BYTES);
    }

    private int number(String name, int otherwise) {
        String given = site.properties().getOrDefault(name, Integer.toString(otherwise));
        if (!given.matches("[1-9][0-9]{0,8}")) {
            throw new Refusal(site.key(name) + " must be a whole number from 1 to 999999999");
        }
        return Integer.parseInt(given);
    }

    Admin admin() {
        return make(Map.of(), Admin::create);
    }

    KafkaConsumer<byte[], byte[]> consumer() {
        return make(
                // While a fetch waits at a broker, no other is sent there, so a seek takes effect only after it.
                Map.of("fetch.max.wait.ms", 50, "fetch.max.bytes", Limits.MAX_VALUE_BYTES),
                properties ->
                        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    }

    /** @param batchBytes what the topic takes at once, which caps the user's {@code batch.size} too */
    KafkaProducer<byte[], byte[]> producer(String writer, int batchBytes, String compression) {
        int transactionMillis = (int) Math.min(3L * patienceMillis(), Integer.MAX_VALUE);
        return make(
                Map.of(
                        "transactional.id",
                        site.transactionPrefix() + writer,
                        // What a killed process leaves open holds up the topic's readers for this long, unless it is
                        // restarted.
                        "transaction.timeout.ms",
                        transactionMillis,
                        "delivery.timeout.ms",
                        transactionMillis,
                        "max.block.ms",
                        patienceMillis(),
                        "max.request.size",
                        REQUEST_BYTES,
                        "compression.type",
                        compression),
                properties -> {
                    properties.put("batch.size", Math.min(batchBytes, wantedBatchBytes()));
                    return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
                });
    }

    private <T> T make(Map<String, Object> defaults, Function<Map<String, Object>, T> constructor) {
        Map<String, Object> properties = new HashMap<>(defaults);
        properties.put("bootstrap.servers", site.servers());
        properties.put("request.timeout.ms", patienceMillis());
        properties.put("default.api.timeout.ms", patienceMillis());
        properties.put("enable.metrics.push", false);
        properties.put("metric.reporters", "");
        properties.putAll(site.properties());
        properties.putAll(KafkaSite.FIXED);
        // That is where Kafka looks for plug-ins, and the client's own threads inherit it.
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        thread.setContextClassLoader(classes);
        try {
            return constructor.apply(properties);
        } finally {
            thread.setContextClassLoader(usual);
        }
    }

    /** Kafka's clients complain when an interrupted thread closes them, though they do close. */
    static void quietly(Runnable closing) {
        try {
            closing.run();
        } catch (KafkaException interrupted) {
            // There is nothing more to do with the client.
        }
    }

    static void close(KafkaConsumer<?, ?> consumer) {
        quietly(() -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
    }
}
