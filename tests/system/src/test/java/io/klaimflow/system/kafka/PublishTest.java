package io.klaimflow.system.kafka;

import static io.klaimflow.system.kafka.Topics.despiteOutages;
import static io.klaimflow.system.kafka.Topics.tuples;
import static org.apache.kafka.common.protocol.ApiKeys.END_TXN;
import static org.apache.kafka.common.protocol.ApiKeys.INIT_PRODUCER_ID;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.site.Topic.Mark;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.system.harness.Kafka;
import io.klaimflow.system.harness.KafkaLog;
import io.klaimflow.system.harness.Relay.Hold;
import io.klaimflow.system.harness.Relay.Moment;
import io.klaimflow.system.harness.Slow;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The promise of {@link Topic#publish}, against other writers and lost messages. */
class PublishTest {
    private final Kafka kafka = Kafka.shared();
    private final KafkaLog log = kafka.newTopic(1);
    private final String writer = "writer-" + log.name();

    @AutoClose
    private final Topics topics = new Topics();

    PublishTest() throws Exception {}

    private Mark publish(Topic topic, long txid) throws Exception {
        return despiteOutages(() -> publishOnce(topic, txid));
    }

    private Mark publishOnce(Topic topic, long txid) {
        return topic.publish(writer, txid, -txid, tuples("[\"k\", " + txid + "]"));
    }

    private static Mark mark(long txid) {
        return new Mark(txid, -txid, Map.of());
    }

    private Topic relayed(int timeoutMillis) {
        return topics.open(
                log.relayedUrl(),
                Map.of(
                        "client.id",
                        writer,
                        "request.timeout.ms",
                        "" + timeoutMillis,
                        "transaction.timeout.ms",
                        "120000"));
    }

    private CompletableFuture<Mark> inBackground(Topic topic, long txid) {
        return CompletableFuture.supplyAsync(() -> publishOnce(topic, txid), work -> new Thread(work).start());
    }

    @Test
    void aBatchIsWrittenOnceWhoeverRepeatsIt() throws Exception {
        Topic first = topics.open(log.url());
        Topic second = topics.open(log.url());
        assertThat(first.mark(writer)).isEmpty();
        assertThat(publish(first, 1)).isEqualTo(mark(1));
        assertThat(publish(first, 1)).isEqualTo(mark(1));
        assertThat(publish(second, 1)).isEqualTo(mark(1));
        assertThat(publish(second, 3)).isEqualTo(mark(3));

        // It still believes that the mark is at 1.
        assertThat(publish(first, 3)).isEqualTo(mark(3));
        assertThat(publish(first, 2)).isEqualTo(mark(3));
        assertThat(first.publish(writer, 3, 99, tuples("[null, 0]"))).isEqualTo(mark(3));
        assertThat(log.committed()).containsExactly("k=1", "k=3");
        assertThat(log.marks().setting("cleanup.policy")).isEqualTo("compact");
    }

    @Test
    void aCommitWhoseReplyIsLostIsNotRepeated() throws Exception {
        Topic topic = relayed(1500);
        publish(topic, 1);
        Hold hold = kafka.relay().hold(writer, END_TXN::equals, Moment.REPLY);
        timeOutAtTheCommit(topic, hold);
        assertThat(log.committed()).containsExactly("k=1", "k=2");
        hold.release();

        assertThat(publish(topic, 2)).isEqualTo(mark(2));
        assertThat(log.committed()).containsExactly("k=1", "k=2");
    }

    @Test
    void aCommitThatArrivesAfterItsRetryChangesNothing() throws Exception {
        Topic topic = relayed(1500);
        publish(topic, 1);
        Hold hold = kafka.relay().hold(writer, END_TXN::equals, Moment.REQUEST);
        timeOutAtTheCommit(topic, hold);
        hold.stopCatching();

        assertThat(publish(topic, 2)).isEqualTo(mark(2));
        hold.release();
        publish(topic, 3);
        assertThat(log.written()).containsSubsequence("k=2", "k=2");
        assertThat(log.committed()).containsExactly("k=1", "k=2", "k=3");
    }

    private void timeOutAtTheCommit(Topic topic, Hold hold) throws Exception {
        Kafka.await("a commit has timed out", () -> {
            assertThatThrownBy(() -> publishOnce(topic, 2)).isInstanceOf(StoreException.Outage.class);
            return hold.hasCaught();
        });
    }

    @Test
    void aWriterThatFrozeBeforeItsCommitCommitsNothing() throws Exception {
        Hold hold = kafka.relay().hold(writer, END_TXN::equals, Moment.REQUEST);
        CompletableFuture<Mark> frozen = inBackground(relayed(60_000), 1);
        Kafka.await("the commit is on its way", hold::hasCaught);
        Topic successor = topics.open(log.url());
        assertThat(successor.mark(writer)).isEmpty();
        publish(successor, 1);
        publish(successor, 2);

        hold.release();
        assertThat(frozen.get().txid()).isPositive();
        assertThat(log.committed()).containsExactly("k=1", "k=2");
    }

    @Test
    void aStaleWriterThatTakesTheIdBackFindsOutThatItIsStale() throws Exception {
        Hold hold = kafka.relay().hold(writer, INIT_PRODUCER_ID::equals, Moment.REQUEST);
        CompletableFuture<Mark> stale = inBackground(relayed(60_000), 1);
        Kafka.await("it has found no mark and asks for the id", hold::hasCaught);
        Topic successor = topics.open(log.url());
        publish(successor, 1);
        publish(successor, 2);

        hold.release();
        assertThat(stale.get()).isEqualTo(mark(2));
        publish(successor, 3);
        assertThat(log.committed()).containsExactly("k=1", "k=2", "k=3");
    }

    @Test
    void aMarkBehindAnothersOpenTransactionIsWaitedFor() throws Exception {
        Topic first = topics.open(log.url());
        publish(first, 1);
        Topic restarted = relayed(1500);
        try (KafkaProducer<byte[], byte[]> other = log.transactionalProducer()) {
            other.beginTransaction();
            other.send(log.marks().record(0, "other={}")).get();
            publish(first, 2);

            assertThatThrownBy(() -> publishOnce(restarted, 2)).isInstanceOf(StoreException.Outage.class);
            other.abortTransaction();
        }
        assertThat(publish(restarted, 2)).isEqualTo(mark(2));
        assertThat(log.committed()).containsExactly("k=1", "k=2");
    }

    @Test
    void rivalsWriteEachBatchOnce() throws Exception {
        List<FutureTask<Void>> rivals = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Topic topic = topics.open(log.url());
            rivals.add(new FutureTask<>(() -> {
                for (long txid = 1; txid <= 10; txid++) {
                    assertThat(publish(topic, txid).txid()).isGreaterThanOrEqualTo(txid);
                }
                return null;
            }));
        }
        rivals.forEach(rival -> new Thread(rival).start());
        for (FutureTask<Void> rival : rivals) {
            rival.get();
        }
        assertThat(log.committed())
                .isEqualTo(IntStream.rangeClosed(1, 10).mapToObj(n -> "k=" + n).toList());
    }

    @Test
    void aForgottenMarkIsGoneAlsoForOneWhoRemembersIt() throws Exception {
        Topic first = topics.open(log.url());
        publish(first, 5);
        topics.open(log.url()).forget(writer);

        assertThat(publish(first, 2)).isEqualTo(mark(2));
        assertThat(log.committed()).containsExactly("k=5", "k=2");
    }

    @Test
    void refusalsAreInTheMarkAndARaisedLimitCountsAtOnce() throws Exception {
        log.set("cleanup.policy", "compact");
        log.set("max.message.bytes", "1000");
        String large = "[\"large\", \"" + "x".repeat(1000) + "\"]";
        String fitting = "[\"fits\", \"" + "x".repeat(890) + "\"]";
        List<List<Value>> batch = tuples(fitting, large, "[null, 1]", "[1, 1]", "[\"a\"]", fitting, "[\"z\", null]");
        Topic topic = topics.open(log.url());
        Mark mark = topic.publish(writer, 1, 1, batch);

        assertThat(mark.refused()).containsOnlyKeys(1, 2, 3, 4);
        assertThat(mark.refused().get(1)).contains("too large", "max.message.bytes is 1000");
        assertThat(mark.refused().get(2)).contains("compacted");
        assertThat(topics.open(log.url()).publish(writer, 1, 1, batch)).isEqualTo(mark);
        log.set("max.message.bytes", "2000");
        assertThat(topic.publish(writer, 2, 2, tuples(large)).refused()).isEmpty();
        assertThat(log.committed())
                .map(record -> record.split("=", -1)[0])
                .containsExactly("fits", "fits", "z", "large");
    }

    @Test
    void aLoweredLimitRefusesOnlyTheLargeRecord() throws Exception {
        Topic topic = topics.open(log.url());
        publish(topic, 1);
        log.set("max.message.bytes", "100000");
        List<List<Value>> batch = new ArrayList<>(IntStream.range(0, 500)
                .mapToObj(n -> tuples("[null, " + n + "]").get(0))
                .toList());
        batch.set(250, tuples("[null, \"" + "x".repeat(100_000) + "\"]").get(0));

        assertThat(topic.publish(writer, 2, 2, batch).refused()).containsOnlyKeys(250);
        assertThat(log.committed()).hasSize(500).doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Slow
    void aRecordCountsAsLargeAsItIsWhenCompressed(boolean byTheClient) throws Exception {
        if (!byTheClient) {
            log.set("compression.type", "lz4");
        }
        Topic topic = topics.open(log.url(), byTheClient ? Map.of("compression.type", "lz4") : Map.of());
        byte[] noise = new byte[1_500_000];
        new Random(5).nextBytes(noise);
        String even = "\"" + "x".repeat(2 << 20) + "\"";
        List<List<Value>> batch = tuples(
                "[null, 1]",
                "[null, " + even + "]",
                "[null, \"" + Base64.getEncoder().encodeToString(noise) + "\"]",
                "[null, 4]");

        assertThat(topic.publish(writer, 1, 1, batch).refused()).containsOnlyKeys(2);
        assertThat(log.committed()).map(String::length).containsExactly(1, even.length(), 1);
    }

    @ParameterizedTest
    @CsvSource({"50, 52428800", "100, 1073741824"})
    void theMarksTopicGetsSegmentsThatTheBrokerAllows(int leastMiB, String segmentBytes) throws Exception {
        KafkaLog marks = kafka.topic(log.name() + "-min" + leastMiB);
        topics.open(log.url(), Map.of(), Map.of("marks", marks.name())).prepareToPublish();
        assertThat(marks.setting("segment.bytes")).isEqualTo(segmentBytes);
        assertThat(marks.setting("cleanup.policy")).isEqualTo("compact");
    }

    @Test
    void marksAreLostWhenTheirTopicIsAnother() throws Exception {
        Topic topic = topics.open(log.url());
        String marksId = topic.prepareToPublish();
        assertThat(topic.marksLoss(marksId)).isEmpty();
        log.marks().delete();
        log.marks().create(1, "cleanup.policy", "compact");

        assertThat(topic.marksLoss(marksId).orElseThrow()).contains("made anew");
        assertThat(topics.open(log.url() + "-other").marksLoss(marksId)).isEmpty();
    }

    @Test
    void aMissingTopicIsNamedAndNotMade() throws Exception {
        KafkaLog missing = kafka.topic(log.name() + "-missing");
        Topic topic = topics.open(missing.url());
        assertThatThrownBy(topic::prepareToPublish)
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("no topic " + missing.name());
        assertThatThrownBy(() -> publishOnce(topic, 1)).isInstanceOf(StoreException.Setup.class);
        assertThat(missing.exists()).isFalse();
    }

    @Test
    void aTopicFromWhichMarksWouldExpireIsRefused() throws Exception {
        log.marks().create(1, "cleanup.policy", "compact,delete");
        assertThatThrownBy(topics.open(log.url())::prepareToPublish)
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContainingAll(log.marks().name(), "cleanup.policy");
    }
}
