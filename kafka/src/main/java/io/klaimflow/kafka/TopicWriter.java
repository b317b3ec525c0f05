package io.klaimflow.kafka;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Topic.Mark;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Publishes one stage's batches, under a transactional id that all copies of the stage share.
 *
 * <p>Taking the id over settles any transaction that is open under it, and keeps every earlier holder from committing again.
 * So the mark that is read <em>after</em> that stays true for as long as commits succeed, and a stale process that takes the id
 * finds out that it is stale. After any failure nothing is known, and it all starts again with a new producer.
 */
final class TopicWriter {
    private static final int MAX_CONTESTS = 5;
    private static final int CONTEST_PAUSE_MILLIS = 200;

    /** Enough to abort what is open, which would else hold up the topic's readers. */
    private static final Duration FAREWELL = Duration.ofSeconds(1);

    private final BrokerAdmin cluster;
    private final MarkTopic marks;
    private final String name;

    /** Null unless the id was ours when last used. */
    private volatile @Nullable KafkaProducer<byte[], byte[]> producer;

    private Optional<Mark> committed = Optional.empty();
    private @Nullable RecordLimits admission;

    /** What the client may gather into one batch. It shrinks to what the topic is found to take. */
    private int batchBytes;

    TopicWriter(BrokerAdmin cluster, String name) {
        this.cluster = cluster;
        this.marks = new MarkTopic(cluster);
        this.name = name;
        this.batchBytes = cluster.clients.batchBytes();
    }

    synchronized Mark publish(long txid, long token, List<List<Value>> tuples) {
        return contest(() -> {
            Predicate<Mark> reached = mark -> mark.txid() >= txid;
            if (producer == null || committed.filter(reached).isPresent()) {
                // A replay must not take the id from a copy that is ahead.
                Optional<Mark> seen = committed
                        .filter(mark -> mark.txid() == txid && mark.token() == token)
                        .or(() -> marks.peek(name))
                        .filter(reached);
                if (seen.isPresent()) {
                    return seen.get();
                }
                takeOver();
            }
            return committed.filter(reached).orElseGet(() -> write(txid, token, tuples));
        });
    }

    synchronized void forget() {
        contest(() -> {
            takeOver();
            if (committed.isPresent()) {
                commit(List.of(marks.tombstone(name)));
            }
            resign();
            return this;
        });
    }

    /** Two copies that take the id from each other at the same pace would never commit, hence the random pause. */
    private <T> T contest(Supplier<T> attempt) {
        int contests = 0;
        while (true) {
            try {
                return attempt.get();
            } catch (RecordSender.BatchesTooLarge tooLarge) {
                // This ends, since at last each record is sent alone.
                resign();
                batchBytes /= 4;
            } catch (RuntimeException failure) {
                resign();
                if (!KafkaFailures.isFenced(failure) || ++contests == MAX_CONTESTS) {
                    throw failure;
                }
                BrokerAdmin.pause(ThreadLocalRandom.current().nextLong((long) CONTEST_PAUSE_MILLIS << (contests - 1)));
            }
        }
    }

    private void takeOver() {
        resign();
        // A producer would have the brokers make a topic that is missing.
        cluster.describe();
        marks.prepare();
        admission = RecordLimits.of(cluster);
        batchBytes = Math.min(batchBytes, Math.min(admission.topicBytes(), admission.requestBytes()));
        producer = cluster.clients.producer(name, batchBytes, admission.compression());
        cluster.requireOpen();
        producer().initTransactions();
        committed = marks.read(name);
    }

    private Mark write(long txid, long token, List<List<Value>> tuples) {
        Map<Integer, String> refused = new HashMap<>();
        SortedMap<Integer, ProducerRecord<byte[], byte[]>> records = admit(tuples, refused);
        if (!refused.isEmpty()) {
            // The topic's limits may have been raised, perhaps for these very tuples.
            admission = RecordLimits.of(cluster);
            refused.clear();
            records = admit(tuples, refused);
        }
        try {
            return commit(records, new Mark(txid, token, refused));
        } catch (KafkaException failure) {
            if (!KafkaFailures.isOfARecord(failure)) {
                throw failure;
            }
        }
        producer().abortTransaction();
        admission = RecordLimits.of(cluster);
        records = admit(tuples, refused);
        sift(List.copyOf(records.entrySet()), refused);
        records.keySet().removeAll(refused.keySet());
        return commit(records, new Mark(txid, token, refused));
    }

    private SortedMap<Integer, ProducerRecord<byte[], byte[]>> admit(
            List<List<Value>> tuples, Map<Integer, String> refused) {
        SortedMap<Integer, ProducerRecord<byte[], byte[]>> records = new TreeMap<>();
        for (int index = 0; index < tuples.size(); index++) {
            try {
                ProducerRecord<byte[], byte[]> record = Records.record(cluster.site, tuples.get(index));
                Objects.requireNonNull(admission).check(record);
                records.put(index, record);
            } catch (Failure failure) {
                refused.put(index, failure.reason());
            }
        }
        return records;
    }

    /** One bad record fails its neighbours too, so they are tried by halves, in transactions that are all aborted. */
    private void sift(List<Map.Entry<Integer, ProducerRecord<byte[], byte[]>>> suspects, Map<Integer, String> refused) {
        try {
            send(suspects.stream().map(Map.Entry::getValue).toList());
            producer().abortTransaction();
        } catch (KafkaException failure) {
            if (!KafkaFailures.isOfARecord(failure)) {
                throw failure;
            }
            producer().abortTransaction();
            if (suspects.size() == 1) {
                refused.put(
                        suspects.get(0).getKey(),
                        "Kafka refuses the record: " + KafkaFailures.explain(cluster.site, failure));
            } else {
                sift(suspects.subList(0, suspects.size() / 2), refused);
                sift(suspects.subList(suspects.size() / 2, suspects.size()), refused);
            }
        }
    }

    private Mark commit(SortedMap<Integer, ProducerRecord<byte[], byte[]>> records, Mark mark) {
        List<ProducerRecord<byte[], byte[]>> all = new ArrayList<>(records.values());
        all.add(marks.record(name, mark));
        commit(all);
        committed = Optional.of(mark);
        return mark;
    }

    private void commit(List<ProducerRecord<byte[], byte[]>> records) {
        send(records);
        producer().commitTransaction();
    }

    /** Begins a transaction, and leaves it open. */
    private void send(List<ProducerRecord<byte[], byte[]>> records) {
        producer().beginTransaction();
        new RecordSender(producer(), batchBytes).send(records);
    }

    private KafkaProducer<byte[], byte[]> producer() {
        return Objects.requireNonNull(producer);
    }

    private void resign() {
        close();
        producer = null;
        committed = Optional.empty();
    }

    /** It takes no lock, so that it also ends a call in progress. */
    void close() {
        KafkaProducer<byte[], byte[]> open = producer;
        if (open != null) {
            Clients.quietly(() -> open.close(FAREWELL));
        }
    }
}
