package io.klaimflow.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Topic.Mark;
import io.klaimflow.runtime.store.StoreException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.jspecify.annotations.Nullable;

/** The compacted topic whose first partition holds each writer's newest mark, under the writer's name. */
final class MarkTopic {
    private static final Duration POLL = Duration.ofMillis(10);

    private static final int MARK_BYTES = 4 << 20;

    /**
     * The settings to try in turn. A scan reads the newest segment too, which is never compacted, so it should be small. But some
     * brokers demand segments of 50 MB, and some let nobody choose.
     */
    private static final List<Map<String, String>> SETTINGS =
            List.of(withSegmentsOf(MARK_BYTES), withSegmentsOf(50 << 20), Map.of("cleanup.policy", "compact"));

    /** How long a broker may lag in hearing of a new topic before that counts as missing. */
    private static final int LAG_MILLIS = 1000;

    private final BrokerAdmin cluster;
    private final TopicPartition partition;

    MarkTopic(BrokerAdmin cluster) {
        this.cluster = cluster;
        this.partition = new TopicPartition(cluster.site.marks(), 0);
    }

    private static Map<String, String> withSegmentsOf(int bytes) {
        return Map.of("cleanup.policy", "compact", "segment.bytes", "" + bytes, "max.message.bytes", "" + MARK_BYTES);
    }

    /** Makes the topic if it is not there, and refuses one from which marks would expire. */
    TopicId prepare() {
        String topic = partition.topic();
        Optional<TopicId> found = withRights(() -> cluster.find(topic).map(TopicId::of));
        if (found.isEmpty()) {
            return withRights(this::create);
        } else if (!cluster.settings(topic)
                .getOrDefault("cleanup.policy", "compact")
                .equals("compact")) {
            throw unfit("progress would expire from it. Set its cleanup.policy to compact");
        }
        return found.get();
    }

    /** Empty if this is still the topic that had that id. */
    Optional<String> loss(TopicId written) {
        Optional<TopicId> found = withRights(() -> awaitId(LAG_MILLIS));
        return found.filter(written::mayBe).isPresent()
                ? Optional.empty()
                : Optional.of("its marks topic " + partition.topic()
                        + (found.isEmpty() ? " is missing" : " was made anew, or is another one"));
    }

    private TopicId create() {
        String refusal = "";
        for (Map<String, String> settings : SETTINGS) {
            try {
                cluster.create(new NewTopic(partition.topic(), Optional.of(1), Optional.empty()).configs(settings));
                return awaitId(cluster.clients.patienceMillis())
                        .orElseThrow(() -> new StoreException.Outage(
                                cluster.site.address() + ": the new topic " + partition.topic() + " is not there yet",
                                null));
            } catch (KafkaException failure) {
                // Kafka's class for a wrong setting is also the parent of those for missing rights.
                if (!KafkaFailures.has(failure, PolicyViolationException.class, InvalidConfigurationException.class)
                        || KafkaFailures.isOfRights(failure)) {
                    throw failure;
                }
                refusal = KafkaFailures.explain(cluster.site, failure);
            }
        }
        throw unfit("the brokers refuse to create it (" + refusal + "). Create it with cleanup.policy=compact");
    }

    private Optional<TopicId> awaitId(int millis) {
        long deadline = System.nanoTime() + Duration.ofMillis(millis).toNanos();
        while (true) {
            Optional<TopicId> found = cluster.find(partition.topic()).map(TopicId::of);
            if (found.isPresent() || System.nanoTime() - deadline > 0) {
                return found;
            }
            BrokerAdmin.pause(2 * POLL.toMillis());
        }
    }

    private <T> T withRights(Supplier<T> work) {
        try {
            return work.get();
        } catch (KafkaException failure) {
            if (KafkaFailures.has(failure, AuthorizationException.class)) {
                throw unfit(
                        "this client may not see or create it. Create it with cleanup.policy=compact, and let the client read and write it");
            }
            throw failure;
        }
    }

    /** A committed mark, at once. A newer one may be hidden behind an open transaction. */
    Optional<Mark> peek(String writer) {
        return cluster.find(partition.topic()).isEmpty()
                ? Optional.empty()
                : scan(writer, consumer -> consumer.endOffsets(List.of(partition))
                        .getOrDefault(partition, 0L));
    }

    /** The newest committed mark. That means waiting for the transactions that are open now, whoever's they are. */
    Optional<Mark> read(String writer) {
        return scan(writer, consumer -> cluster.offsets(partition.topic(), 1, OffsetSpec.latest())
                .get(0));
    }

    private Optional<Mark> scan(String writer, Function<KafkaConsumer<byte[], byte[]>, Long> findEnd) {
        KafkaConsumer<byte[], byte[]> consumer = cluster.clients.consumer();
        try {
            consumer.assign(List.of(partition));
            consumer.seekToBeginning(List.of(partition));
            long end = findEnd.apply(consumer);
            byte[] key = writer.getBytes(UTF_8);
            byte[] newest = null;
            long movedNanos = System.nanoTime();
            for (long offset = consumer.position(partition); offset < end; offset = consumer.position(partition)) {
                cluster.requireOpen();
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    newest = Arrays.equals(record.key(), key) ? record.value() : newest;
                }
                if (consumer.position(partition) > offset) {
                    movedNanos = System.nanoTime();
                } else if (Duration.ofNanos(System.nanoTime() - movedNanos).toMillis()
                        > cluster.clients.patienceMillis()) {
                    throw new StoreException.Outage(
                            cluster.site.address() + ": " + partition.topic()
                                    + " cannot be read to its end, as happens until a killed writer's transaction has timed out",
                            null);
                }
            }
            return Optional.ofNullable(newest).map(this::decode);
        } finally {
            Clients.close(consumer);
        }
    }

    /** Each cause of a refusal is written once, with a bit for each tuple, so that a mark stays small when all are refused. */
    ProducerRecord<byte[], byte[]> record(String writer, Mark mark) {
        Map<String, BitSet> byCause = new HashMap<>();
        mark.refused().forEach((index, cause) -> byCause.computeIfAbsent(cause, unseen -> new BitSet())
                .set(index));
        Map<String, Value> refused = new HashMap<>();
        byCause.forEach((cause, indexes) ->
                refused.put(cause, new Value.Str(Base64.getEncoder().encodeToString(indexes.toByteArray()))));
        Value json = Value.Obj.of(Map.of(
                "txid",
                Value.Num.of(mark.txid()),
                "token",
                Value.Num.of(mark.token()),
                "refused",
                Value.Obj.of(refused)));
        return record(writer, Json.write(json).getBytes(UTF_8));
    }

    ProducerRecord<byte[], byte[]> tombstone(String writer) {
        return record(writer, (byte[]) null);
    }

    private ProducerRecord<byte[], byte[]> record(String writer, byte @Nullable [] value) {
        return new ProducerRecord<>(partition.topic(), partition.partition(), writer.getBytes(UTF_8), value);
    }

    private Mark decode(byte[] bytes) {
        try {
            Map<String, Value> fields = Json.parseFields(new String(bytes, UTF_8));
            if (fields.get("txid") instanceof Value.Num txid
                    && fields.get("token") instanceof Value.Num token
                    && fields.get("refused") instanceof Value.Obj byCause) {
                Map<Integer, String> refused = new HashMap<>();
                byCause.fields()
                        .forEach((cause, bits) ->
                                BitSet.valueOf(Base64.getDecoder().decode(((Value.Str) bits).value())).stream()
                                        .forEach(index -> refused.put(index, cause)));
                return new Mark(txid.value().longValueExact(), token.value().longValueExact(), refused);
            }
        } catch (Failure | ClassCastException | IllegalArgumentException | ArithmeticException garbled) {
            // It is as foreign as one that lacks a field.
        }
        throw unfit("something else has written to it");
    }

    private StoreException unfit(String problem) {
        return new StoreException.Setup(
                cluster.site.address() + " needs the topic " + partition.topic() + " for its progress, but " + problem,
                null);
    }
}
