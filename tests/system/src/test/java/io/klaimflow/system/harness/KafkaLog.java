package io.klaimflow.system.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A topic as other programs and its administrator see it. Records are written as {@code key=value}, or as a value alone. */
public record KafkaLog(Kafka broker, String name) {
    public String url() {
        return url(broker.port());
    }

    public String relayedUrl() {
        return url(broker.relay().port());
    }

    public String secureUrl() {
        return url(broker.securePort());
    }

    private String url(int port) {
        return "kafka://" + Kafka.HOST + ":" + port + "/" + name;
    }

    public KafkaLog marks() {
        return broker.topic("klaim-marks-" + name);
    }

    /** @param settings names and values in turn */
    public void create(int partitions, String... settings) throws Exception {
        Map<String, String> configs = new HashMap<>();
        for (int i = 0; i < settings.length; i += 2) {
            configs.put(settings[i], settings[i + 1]);
        }
        broker.admin()
                .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(configs)))
                .all()
                .get();
        awaitPartitions(partitions);
    }

    public void growTo(int partitions) throws Exception {
        broker.admin()
                .createPartitions(Map.of(name, NewPartitions.increaseTo(partitions)))
                .all()
                .get();
        awaitPartitions(partitions);
    }

    private void awaitPartitions(int count) throws Exception {
        Kafka.await("the broker has the partitions", () -> {
            try {
                return partitions().size() == count && end(count - 1) >= 0;
            } catch (ExecutionException e) {
                if (e.getCause() instanceof RetriableException) {
                    return false;
                }
                throw e;
            }
        });
    }

    public void set(String setting, String value) throws Exception {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET);
        broker.admin()
                .incrementalAlterConfigs(Map.of(topic, List.of(change)))
                .all()
                .get();
        Kafka.await("the broker has the setting", () -> setting(setting).equals(value));
    }

    public String setting(String setting) throws Exception {
        ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name);
        return broker.admin()
                .describeConfigs(List.of(topic))
                .all()
                .get()
                .get(topic)
                .get(setting)
                .value();
    }

    public boolean exists() throws Exception {
        return broker.admin().listTopics().names().get().contains(name);
    }

    public void delete() throws Exception {
        broker.admin().deleteTopics(List.of(name)).all().get();
        Kafka.await("the topic is gone", () -> !exists());
    }

    public void deleteBefore(int partition, long offset) throws Exception {
        broker.admin()
                .deleteRecords(Map.of(new TopicPartition(name, partition), RecordsToDelete.beforeOffset(offset)))
                .all()
                .get();
    }

    public void send(int partition, String... records) throws Exception {
        send(Stream.of(records).map(record -> record(partition, record)));
    }

    public void send(Stream<ProducerRecord<byte[], byte[]>> records) throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = producer(Map.of())) {
            for (Future<RecordMetadata> receipt : records.map(producer::send).toList()) {
                receipt.get();
            }
        }
    }

    public ProducerRecord<byte[], byte[]> record(int partition, String record) {
        int equals = record.indexOf('=');
        byte[] key = equals < 0 ? null : record.substring(0, equals).getBytes(UTF_8);
        return new ProducerRecord<>(
                name, partition, key, record.substring(equals + 1).getBytes(UTF_8));
    }

    public KafkaProducer<byte[], byte[]> transactionalProducer() {
        KafkaProducer<byte[], byte[]> producer = producer(Map.of("transactional.id", "other-" + name));
        producer.initTransactions();
        return producer;
    }

    public KafkaProducer<byte[], byte[]> producer(Map<String, Object> more) {
        Map<String, Object> properties = broker.clientProperties();
        properties.putAll(more);
        return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** What a {@code read_committed} consumer gets, once the transactions that are open now have ended. */
    public List<String> committed() throws Exception {
        return read("read_committed", KafkaLog::spell);
    }

    /** Also the records of open and aborted transactions. */
    public List<String> written() throws Exception {
        return read("read_uncommitted", KafkaLog::spell);
    }

    /** Like {@link #committed}, with every byte of each key, value and header. */
    public List<String> exactly() throws Exception {
        return read(
                "read_committed",
                record -> Arrays.toString(record.key())
                        + Arrays.toString(record.value())
                        + Stream.of(record.headers().toArray())
                                .map(header -> header.key() + Arrays.toString(header.value()))
                                .toList());
    }

    private static String spell(ConsumerRecord<byte[], byte[]> record) {
        return (record.key() == null ? "" : new String(record.key(), UTF_8) + "=")
                + (record.value() == null ? "<tombstone>" : new String(record.value(), UTF_8));
    }

    private List<String> read(String isolation, Function<ConsumerRecord<byte[], byte[]>, String> spelling)
            throws Exception {
        Map<String, Object> properties = broker.clientProperties();
        properties.putAll(Map.of("isolation.level", isolation, "fetch.max.wait.ms", 10));
        List<String> records = new ArrayList<>();
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            for (TopicPartition partition : partitions()) {
                long end = end(partition.partition());
                consumer.assign(List.of(partition));
                consumer.seekToBeginning(List.of(partition));
                Kafka.await("the topic is read to its end", () -> {
                    int before;
                    do {
                        before = records.size();
                        consumer.poll(Duration.ofMillis(10)).forEach(record -> records.add(spelling.apply(record)));
                    } while (records.size() > before && consumer.position(partition) < end);
                    return consumer.position(partition) >= end;
                });
            }
        }
        return records;
    }

    public long end(int number) throws Exception {
        TopicPartition partition = new TopicPartition(name, number);
        return broker.admin()
                .listOffsets(Map.of(partition, OffsetSpec.latest()))
                .partitionResult(partition)
                .get()
                .offset();
    }

    private List<TopicPartition> partitions() throws Exception {
        return broker.admin().describeTopics(List.of(name)).allTopicNames().get().get(name).partitions().stream()
                .map(partition -> new TopicPartition(name, partition.partition()))
                .toList();
    }
}
