package io.klaimflow.kafka;

import io.klaimflow.runtime.store.StoreException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Questions to the brokers about a site's topics. Its methods throw Kafka's exceptions, unless they are inside {@link #call}. */
final class BrokerAdmin {
    final KafkaSite site;
    final Clients clients;
    private @Nullable Admin admin;
    private volatile boolean closed;

    BrokerAdmin(KafkaSite site, Clients clients) {
        this.site = site;
        this.clients = clients;
    }

    /** Does the work, and turns Kafka's exceptions into the runtime's. */
    <T> T call(Supplier<T> work) {
        try {
            return work.get();
        } catch (KafkaException failure) {
            requireOpen();
            throw KafkaFailures.translate(site, failure);
        } catch (IllegalStateException failure) {
            // That is how a client says that it was closed.
            requireOpen();
            throw failure;
        }
    }

    void run(Runnable work) {
        call(() -> {
            work.run();
            return this;
        });
    }

    void requireOpen() {
        if (closed) {
            throw new StoreException.Outage("the connection to " + site.address() + " is closed", null);
        }
    }

    /** The site's topic, which is the user's to make. */
    TopicDescription describe() {
        return find(site.topic())
                .orElseThrow(() -> new StoreException.Setup(
                        site.address() + ": there is no topic " + site.topic() + "; create it first", null));
    }

    Optional<TopicDescription> find(String topic) {
        return unless(
                        UnknownTopicOrPartitionException.class,
                        admin().describeTopics(List.of(topic)).allTopicNames())
                .map(found -> found.get(topic));
    }

    /** Empty if this client may not see them. */
    Map<String, String> settings(String topic) {
        ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return unless(
                        AuthorizationException.class,
                        admin().describeConfigs(List.of(resource)).all())
                .stream()
                .flatMap(configs -> configs.values().stream())
                .flatMap(config -> config.entries().stream())
                .filter(entry -> entry.value() != null)
                .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
    }

    /** Someone else may be quicker. */
    void create(NewTopic topic) {
        unless(TopicExistsException.class, admin().createTopics(List.of(topic)).all());
    }

    /** By partition. The latest offset is the one after all records, also those of open transactions. */
    List<Long> offsets(String topic, int partitions, OffsetSpec which) {
        List<TopicPartition> all = partitions(topic, partitions);
        ListOffsetsResult found =
                admin().listOffsets(all.stream().collect(Collectors.toMap(partition -> partition, partition -> which)));
        return all.stream()
                .map(partition -> await(found.partitionResult(partition)).offset())
                .toList();
    }

    static List<TopicPartition> partitions(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(number -> new TopicPartition(topic, number))
                .toList();
    }

    private static <T> Optional<T> unless(Class<? extends KafkaException> expected, Future<T> answer) {
        try {
            return Optional.ofNullable(await(answer));
        } catch (KafkaException failure) {
            if (KafkaFailures.has(failure, expected)) {
                return Optional.empty();
            }
            throw failure;
        }
    }

    static <T> T await(Future<T> answer) {
        try {
            return answer.get();
        } catch (ExecutionException failure) {
            throw new KafkaException(failure.getCause());
        } catch (InterruptedException interrupted) {
            throw new InterruptException(interrupted);
        }
    }

    static void pause(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException interrupted) {
            throw new InterruptException(interrupted);
        }
    }

    private synchronized Admin admin() {
        requireOpen();
        if (admin == null) {
            admin = clients.admin();
        }
        return admin;
    }

    synchronized void close() {
        closed = true;
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }
}
