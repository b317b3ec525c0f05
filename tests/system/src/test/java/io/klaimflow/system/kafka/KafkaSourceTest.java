package io.klaimflow.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.FUTURE;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Kafka;
import io.klaimflow.system.harness.KafkaLog;
import io.klaimflow.system.harness.Relay;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A trigger on a topic, whatever happens to the topic. */
@SystemTest
class KafkaSourceTest {
    private final Workspace work;
    private final KafkaLog log = Kafka.shared().newTopic(1);
    private final String site = "--site events=" + log.url() + " ";
    private final String drain = "run app.klaim --drain " + site;

    KafkaSourceTest(Workspace work) throws Exception {
        this.work = work;
        work.write("app.klaim", """
                newloc(events : kafka). newloc(seen : sql).
                in(_, !value:int)@events.
                out(value)@seen
                """);
    }

    private void assertSeen(int... values) {
        assertThat(work.get("seen"))
                .isEqualTo(IntStream.of(values).mapToObj(n -> "[" + n + "]").toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    void abortedRecordsAreNotSeenAndHoldUpNoDrain(String engine) throws Exception {
        try (KafkaProducer<byte[], byte[]> producer = log.transactionalProducer()) {
            transact(producer, IntStream.of(1, 2, 3), true);
            transact(producer, IntStream.range(100, 50_100), false);
            transact(producer, IntStream.of(4, 5, 6), true);
            transact(producer, IntStream.of(7), false);
        }
        assertThat(log.end(0)).isGreaterThan(50_007);
        work.klaim(drain + "--engine " + engine).succeeds();
        assertSeen(1, 2, 3, 4, 5, 6);

        // The position is past them all, so deleting them loses nothing.
        log.deleteBefore(0, log.end(0));
        work.klaim(drain).succeeds();
    }

    private void transact(KafkaProducer<byte[], byte[]> producer, IntStream values, boolean commit) {
        producer.beginTransaction();
        assertThat(values.mapToObj(value -> producer.send(log.record(0, "" + value)))
                        .toList())
                .last(FUTURE)
                .succeedsWithin(Duration.ofMinutes(2));
        if (commit) {
            producer.commitTransaction();
        } else {
            producer.abortTransaction();
        }
    }

    @Test
    void aBatchIsReplayedFromTheJournalAfterItsRecordsWereCompactedAway() throws Exception {
        work.site("seen", Kind.SQLITE);
        log.set("cleanup.policy", "compact");
        log.send(0, "a=1", "b=2", "a=3");
        work.spawn(drain + "--batch 2 --crash-at 3:1").result().exits(Child.KILLED);
        assertSeen();

        log.send(0, "a=4", "b=5", "c=6", "c=7");
        log.set("min.cleanable.dirty.ratio", "0.0");
        log.set("segment.ms", "1");
        log.send(0, "d=8");
        Kafka.await("the topic is compacted", () -> log.committed().equals(List.of("a=4", "b=5", "c=7", "d=8")));
        work.klaim(drain).succeeds();

        // The source may have been a batch ahead of the crash.
        assertThat(work.get("seen"))
                .filteredOn(tuple -> !tuple.equals("[3]"))
                .containsExactly("[1]", "[2]", "[4]", "[5]", "[7]", "[8]");
    }

    @Test
    void partitionsAddedWhileStoppedOrRunningAreReadFromTheirStart() throws Exception {
        Database store = work.store(Kind.POSTGRES);
        log.send(0, "1");
        work.klaim(drain).succeeds();
        log.growTo(2);
        log.send(1, "2", "3");
        Child run = work.spawn("run app.klaim " + site);
        run.runsUntil("it has read the second partition", () -> store.count("seen") == 3);
        log.growTo(3);
        log.send(2, "4", "5");
        run.runsUntil("it has read the third partition", () -> store.count("seen") == 5);

        assertThat(run.terminate().succeeds().err()).doesNotContain("org.apache", "SLF4J", "INFO", "WARNING");
        assertSeen(1, 2, 3, 4, 5);
    }

    @Test
    @Slow
    void aSilentBrokerIsAnOutageAndDoesNotHinderAStop() throws Exception {
        Database store = work.store(Kind.SQLITE);
        work.write("klaim.toml", """
                [sites.events]
                url = "%s"
                properties = { client.id = "%s", request.timeout.ms = 2000 }
                """.formatted(log.relayedUrl(), log.name()));
        log.send(0, "1");
        work.klaim(drain).succeeds();
        log.send(0, "2");
        Child run = work.spawn("run app.klaim");
        run.runsUntil("it has read a record", () -> store.count("seen") == 2);
        Relay.Hold hold = silence(run);
        log.send(0, "3");
        hold.release();
        run.runsUntil("it has gone on", () -> store.count("seen") == 3);

        hold = silence(run);
        assertThat(run.terminate().succeeds().err()).doesNotContain("Exception");
        hold.release();
        assertSeen(1, 2, 3);
    }

    private Relay.Hold silence(Child run) throws Exception {
        int told = run.err().length();
        Relay.Hold hold = log.broker().relay().hold(log.name(), any -> true, Relay.Moment.REQUEST);
        run.runsUntil("it has told of the outage", () -> run.err().indexOf("does not answer in time", told) >= 0);
        return hold;
    }

    @Test
    void deletedRecordsStopTheRunUntilTheGapIsAccepted() throws Exception {
        log.growTo(2);
        log.send(1, "1");
        work.klaim(drain).succeeds();
        log.send(1, "2", "3", "4");
        log.deleteBefore(1, 3);

        assertStopsUntilGapIsAccepted("offsets 1 to 2 of partition 1");
        assertSeen(1, 4);
    }

    @Test
    void aTopicMadeAnewStopsTheRunEvenWithTheSameOffsets() throws Exception {
        log.send(0, "1", "2");
        work.klaim(drain).succeeds();
        log.delete();
        assertThat(work.klaim(drain).exits(1).err()).contains("no topic " + log.name());
        log.create(1);
        log.send(0, "3", "4");

        assertStopsUntilGapIsAccepted("made anew");
        assertSeen(1, 2, 3, 4);
    }

    private void assertStopsUntilGapIsAccepted(String loss) {
        List<String> before = work.get("seen");
        assertThat(work.klaim(drain).exits(1).err()).contains(log.url(), loss, "accept-gap");
        assertThat(work.get("seen")).isEqualTo(before);
        Result accepted = work.klaim("accept-gap app.klaim " + site).succeeds();
        assertThat(accepted.out() + accepted.err()).contains(loss).containsOnlyOnce(log.url());
        work.klaim(drain).succeeds();
    }

    @Test
    void aBadRecordIsADeadLetterAndItsNeighboursGoOn() throws Exception {
        log.send(0, "1", "k={oops", "k=\"text\"", "k=\"\0\"", "2");
        work.klaim(drain).exits(3);
        work.klaim(drain).succeeds();

        assertSeen(1, 2);
        assertThat(work.klaim("dead list --json").json())
                .map(letter -> letter.get("cause").asText() + " "
                        + letter.get("refused").asText())
                .satisfiesExactly(
                        letter -> assertThat(letter).contains("offset 1 of partition 0", "not valid JSON", "{oops"),
                        letter -> assertThat(letter).contains("no trigger on events matches", "text"),
                        letter -> assertThat(letter).contains("offset 3 of partition 0", "valueBase64"));
    }

    @Test
    void aLocalityMayTurnFromATopicIntoAClockAndBack() throws Exception {
        work.write("clock.klaim", "newloc(events : clock(\"0 0 1 1 *\", \"UTC\")). in(_)@events");
        work.klaim("run clock.klaim --name app --drain").succeeds();
        log.send(0, "1");
        work.klaim(drain).succeeds();
        work.klaim("run clock.klaim --name app --drain").succeeds();
        assertSeen(1);
    }
}
