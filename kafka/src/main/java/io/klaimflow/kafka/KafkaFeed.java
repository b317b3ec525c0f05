package io.klaimflow.kafka;

import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.site.Feed;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.jspecify.annotations.Nullable;

/** A topic's committed records. It joins no consumer group. */
final class KafkaFeed implements Feed {
    private final BrokerAdmin cluster;
    private final KafkaSite site;
    private @Nullable TopicReader reader;

    KafkaFeed(BrokerAdmin cluster) {
        this.cluster = cluster;
        this.site = cluster.site;
    }

    @Override
    public String start() {
        return cluster.call(this::extent).start().text();
    }

    /**
     * An open transaction counts as work. Kafka answers a commit before readers can see it, so otherwise a drain could end
     * just before the records that it has itself published.
     */
    @Override
    public long dueMillis(String position) {
        Position end = cluster.call(() -> {
            TopicDescription topic = cluster.describe();
            return new Position(TopicId.of(topic), offsets(topic, OffsetSpec.latest()));
        });
        return Position.parse(position)
                        // An id that the topic has gained is work too, so that it is stored.
                        .filter(read -> read.topicId().equals(end.topicId().orElse(read.topicId())))
                        .map(read ->
                                read.in(end.topicId(), end.offsets().size()).offsets())
                        .filter(end.offsets()::equals)
                        .isPresent()
                ? Long.MAX_VALUE
                : Long.MIN_VALUE;
    }

    @Override
    public Slice read(String position, Limit limit) {
        return Position.parse(position)
                .map(from -> cluster.call(() -> read(from, limit)))
                .orElseGet(() -> new Slice(List.of(), start()));
    }

    private synchronized Slice read(Position position, Limit limit) {
        OffsetRanges extent = extent();
        extent.skipLoss(position).ifPresent(skip -> {
            throw new RunFailure(site.address() + " has lost records: " + skip.loss()
                    + ". Go on without them with `klaim accept-gap PROGRAM`");
        });
        if (reader == null) {
            reader = new TopicReader(cluster.clients.consumer(), site);
        }
        try {
            Slice slice = reader.read(position.in(extent.topicId(), extent.end().size()), extent.end(), limit);
            // Consumers go by the name, so they would not notice.
            if (TopicId.of(cluster.describe()).mayBe(extent.topicId())) {
                return slice;
            }
        } catch (OffsetOutOfRangeException lostMeanwhile) {
            // The next call finds out what.
        }
        return new Slice(List.of(), position.text());
    }

    @Override
    public Optional<Skip> skipLoss(String position) {
        return Position.parse(position).flatMap(cluster.call(this::extent)::skipLoss);
    }

    private OffsetRanges extent() {
        TopicDescription topic = cluster.describe();
        return new OffsetRanges(
                TopicId.of(topic), offsets(topic, OffsetSpec.earliest()), offsets(topic, OffsetSpec.latest()));
    }

    private List<Long> offsets(TopicDescription topic, OffsetSpec which) {
        return cluster.offsets(topic.name(), topic.partitions().size(), which);
    }

    synchronized void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
