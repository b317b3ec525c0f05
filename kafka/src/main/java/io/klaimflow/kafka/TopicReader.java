package io.klaimflow.kafka;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.site.Feed;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Cuts what a consumer fetches into slices. As long as each begins where the last one ended, nothing is fetched twice. */
final class TopicReader {
    private static final Duration BRIEFLY = Duration.ofMillis(100);

    private final KafkaConsumer<byte[], byte[]> consumer;
    private final KafkaSite site;
    private final Deque<ConsumerRecord<byte[], byte[]>> fetched = new ArrayDeque<>();

    /** Where {@link #fetched} and then the consumer go on. Null after a failure. */
    private @Nullable Position reached;

    TopicReader(KafkaConsumer<byte[], byte[]> consumer, KafkaSite site) {
        this.consumer = consumer;
        this.site = site;
    }

    /** @param end by partition, the offset beyond which waiting is not worth while */
    Feed.Slice read(Position from, List<Long> end, Limit limit) {
        List<TopicPartition> partitions =
                BrokerAdmin.partitions(site.topic(), from.offsets().size());
        boolean continues = from.equals(reached);
        reached = null;
        if (!continues) {
            fetched.clear();
            consumer.assign(partitions);
            partitions.forEach(
                    partition -> consumer.seek(partition, from.offsets().get(partition.partition())));
        }
        List<Feed.Entry> entries = new ArrayList<>();
        long bytes = 0;
        while (entries.size() < limit.rows()
                && bytes <= limit.bytes()
                && (!fetched.isEmpty() || fetch(partitions, end))) {
            ConsumerRecord<byte[], byte[]> record = fetched.remove();
            bytes += Records.bytes(record.key(), record.value(), record.headers());
            entries.add(Records.entry(site, record));
        }
        // The consumer's own position is also past transactions' markers, aborted records and what was compacted away.
        List<Long> offsets =
                new ArrayList<>(partitions.stream().map(consumer::position).toList());
        fetched.descendingIterator().forEachRemaining(record -> offsets.set(record.partition(), record.offset()));
        reached = new Position(from.topicId(), offsets);
        return new Feed.Slice(entries, reached.text());
    }

    private boolean fetch(List<TopicPartition> partitions, List<Long> end) {
        if (IntStream.range(0, end.size())
                .anyMatch(number -> consumer.position(partitions.get(number)) < end.get(number))) {
            consumer.poll(BRIEFLY).forEach(fetched::add);
        }
        return !fetched.isEmpty();
    }

    void close() {
        Clients.close(consumer);
    }
}
