package io.klaimflow.kafka;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Feed;
import io.klaimflow.runtime.site.Topic;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One topic. Until it is used, it has neither connected nor loaded any of Kafka's classes. */
final class KafkaTopic implements Topic {
    private final KafkaSite site;
    private final ClassLoader classes;
    private final Map<String, TopicWriter> writers = new HashMap<>();
    private @Nullable BrokerAdmin cluster;
    private @Nullable KafkaFeed feed;

    KafkaTopic(KafkaSite site, ClassLoader classes) {
        this.site = site;
        this.classes = classes;
    }

    @Override
    public String address() {
        return site.address();
    }

    @Override
    public synchronized Feed feed() {
        if (feed == null) {
            feed = new KafkaFeed(cluster());
        }
        return feed;
    }

    @Override
    public String prepareToPublish() {
        BrokerAdmin reached = cluster();
        return reached.call(() -> {
            reached.describe();
            return site.topic() + ":" + new MarkTopic(reached).prepare().text();
        });
    }

    @Override
    public Optional<String> marksLoss(String marksId) {
        String own = site.topic() + ":";
        if (!marksId.equals(UNKNOWN_MARKS) && !marksId.startsWith(own)) {
            return Optional.empty();
        }
        TopicId id = marksId.startsWith(own) ? new TopicId(marksId.substring(own.length())) : TopicId.UNKNOWN;
        return cluster().call(() -> new MarkTopic(cluster()).loss(id));
    }

    @Override
    public Mark publish(String writer, long txid, long token, List<List<Value>> tuples) {
        return cluster().call(() -> writer(writer).publish(txid, token, tuples));
    }

    @Override
    public Optional<Mark> mark(String writer) {
        return cluster().call(() -> new MarkTopic(cluster()).peek(writer));
    }

    @Override
    public void forget(String writer) {
        cluster().run(() -> writer(writer).forget());
    }

    private synchronized TopicWriter writer(String name) {
        return writers.computeIfAbsent(name, unseen -> new TopicWriter(cluster(), name));
    }

    private synchronized BrokerAdmin cluster() {
        if (cluster == null) {
            cluster = new BrokerAdmin(site, new Clients(site, classes));
        }
        return cluster;
    }

    @Override
    public synchronized void close() {
        if (cluster == null) {
            return;
        }
        // First, so that calls in progress end and no new client is made.
        cluster.close();
        if (feed != null) {
            feed.close();
        }
        writers.values().forEach(TopicWriter::close);
    }
}
