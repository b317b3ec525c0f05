package io.klaimflow.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.Kafka;
import io.klaimflow.system.harness.KafkaLog;
import io.klaimflow.system.harness.Relay.Hold;
import io.klaimflow.system.harness.Relay.Moment;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.common.protocol.ApiKeys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code out} to a topic. */
@SystemTest
class KafkaTargetTest {
    private static final String DRAIN = "run app.klaim --drain ";

    private final Workspace work;
    private final Kafka kafka = Kafka.shared();
    private final KafkaLog log = kafka.newTopic(1);

    KafkaTargetTest(Workspace work) throws Exception {
        this.work = work;
        work.write("klaim.toml", "sites.events.url = '" + log.url() + "'");
        program("in(!k, !v)@main.\nout(k, v)@events.\nout(k)@sent");
    }

    /** The process begins on line 2. */
    private void program(String process) {
        work.write(
                "app.klaim",
                "newloc(main : sql). newloc(sent : sql). newloc(go : sql). newloc(events : kafka).\n" + process);
    }

    private void goThroughRelay(int timeoutMillis) {
        work.write("klaim.toml", """
                [sites.events]
                url = "%s"
                properties = { client.id = "%s", request.timeout.ms = %d }
                """.formatted(log.relayedUrl(), log.name(), timeoutMillis));
    }

    private void put(int... values) {
        work.put("main", IntStream.of(values).mapToObj(value -> "[\"k\", " + value + "]"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--engine direct", "--engine storm", "--no-fuse --lanes 2 --batch 2 --checkpoint tuple"})
    @Slow
    void outsAfterAWaitInALoopAndInAProcAreEachPublishedOnce(String flags) throws Exception {
        program("""
                proc countdown(n) { if n > 0 then out("proc", n)@events. countdown(n - 1) }
                in(!id)@main. out("before", id)@events. in(id)@go. out("after", id)@events.
                  for (n = [1, 2, 3]) { out("loop", [id, n])@events }. out(id)@sent
                | countdown(3)
                """);
        work.put("main", "[1]", "[2]");
        work.klaim(DRAIN + flags).succeeds();
        assertThat(log.committed()).containsExactlyInAnyOrder("before=1", "before=2", "proc=3", "proc=2", "proc=1");
        work.put("go", "[2]");
        work.klaim(DRAIN + flags).succeeds();

        assertThat(log.committed())
                .hasSize(9)
                .containsSubsequence("proc=3", "proc=2", "proc=1")
                .endsWith("after=2", "loop=[2,1]", "loop=[2,2]", "loop=[2,3]");
        assertThat(work.get("sent")).containsExactly("[2]");
    }

    @Test
    void aProgramThatFeedsItsOwnTopicIsDrainedToTheEnd() throws Exception {
        program("in(!k, !n)@events. if n > 0 then out(k, n - 1)@events else out(k)@sent");
        log.send(0, "k=8");
        work.klaim(DRAIN + "--linger 0s").succeeds();
        assertThat(work.get("sent")).containsExactly("[\"k\"]");
        assertThat(log.committed()).hasSize(9);
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    void aRefusedRecordStopsOnlyItsInstanceAlsoInAReplay(String engine) throws Exception {
        log.set("max.message.bytes", "1000");
        work.put("main", "[\"a\", 1]", "[\"large\", \"" + "x".repeat(1000) + "\"]", "[7, 2]", "[null, {\"b\": 0.10}]");
        work.klaim(DRAIN + "--fail-at 3:1:zone --engine " + engine).exits(3);

        assertThat(log.committed()).containsExactly("a=1", "{\"b\":0.1}");
        assertThat(work.get("sent")).containsExactly("[\"a\"]", "[null]");
        assertThat(work.klaim("dead list --json").json().findValuesAsText("cause"))
                .satisfiesExactlyInAnyOrder(
                        cause -> assertThat(cause).contains("max.message.bytes"),
                        cause -> assertThat(cause).contains("key"));

        log.set("max.message.bytes", "2000");
        work.klaim("dead retry --all").succeeds();
        work.klaim(DRAIN).exits(3);
        assertThat(log.committed()).hasSize(3).last().asString().startsWith("large=");
        assertThat(work.get("sent")).hasSize(3).endsWith("[\"large\"]");
    }

    @Test
    void tryCatchesARefusal() throws Exception {
        log.set("cleanup.policy", "compact");
        program("try { out(null, 1)@events } catch (error) { out(error)@sent }");
        work.klaim(DRAIN).succeeds();
        assertThat(work.get("sent")).singleElement().asString().contains("compacted");
    }

    @Test
    void aCommitThatTimesOutIsAnOutageAndGivesOneCopy() throws Exception {
        goThroughRelay(2000);
        put(1, 2);
        Hold hold = kafka.relay().hold(log.name(), ApiKeys.END_TXN::equals, Moment.REPLY);
        Child run = work.spawn(DRAIN);
        run.runsUntil(
                "it has given up on the commit",
                () -> hold.hasCaught() && run.err().contains("does not answer in time"));
        hold.stopCatching();
        run.result().succeeds();
        hold.release();

        assertThat(log.committed()).containsExactly("k=1", "k=2");
        assertThat(work.get("sent")).hasSize(2);
    }

    @ParameterizedTest
    @EnumSource
    void aStoreRestoredToBeforeTheMarkStopsTheRunUntilTheGapIsAccepted(Kind kind) throws Exception {
        Database store = work.store(kind);
        put(1);
        work.klaim(DRAIN).succeeds();
        put(2);
        Database.Backup backup = store.backUp();
        work.klaim(DRAIN).succeeds();
        backup.restore();
        put(3);

        assertThat(work.klaim(DRAIN).exits(1).err()).contains(store.name(), "accept-gap");
        assertThat(log.committed()).containsExactly("k=1", "k=2");
        work.klaim("accept-gap app.klaim").succeeds();
        work.klaim(DRAIN).succeeds();
        assertThat(log.committed()).containsExactly("k=1", "k=2", "k=2", "k=3");
    }

    /** The source knows both batches, so only the mark shows that the default store was further on. */
    @Test
    void aStoreThatForgetsPublishedBatchesInFlightStopsTheRunToo() throws Exception {
        Database store = work.store(Kind.SQLITE);
        Database source = work.site("main", Kind.SQLITE);
        goThroughRelay(60_000);
        put(1, 2);
        Hold hold = kafka.relay().hold(log.name(), ApiKeys.INIT_PRODUCER_ID::equals, Moment.REPLY);
        Child run = work.spawn(DRAIN + "--batch 1");
        run.runsUntil("both batches are in flight", () -> source.count("main") == 0);
        run.kill();
        hold.release();
        List<Database.Backup> backups = List.of(store.backUp(), source.backUp());
        work.klaim(DRAIN).succeeds();
        for (Database.Backup backup : backups) {
            backup.restore();
        }

        assertThat(work.klaim(DRAIN).exits(1).err()).contains("accept-gap", store.name());
        work.klaim("accept-gap app.klaim").succeeds();
        work.klaim(DRAIN).succeeds();
        assertThat(log.committed()).containsExactly("k=1", "k=2", "k=1", "k=2");
        assertThat(work.get("sent")).hasSize(2);
    }

    @Test
    void aMissingMarksTopicStopsTheRunOnceMarksWereWritten() throws Exception {
        work.klaim(DRAIN).succeeds();
        log.marks().delete();
        put(1);
        work.klaim(DRAIN).succeeds();
        log.marks().delete();
        put(2);

        assertStopsUntilLostMarksAreAccepted(work.klaim(DRAIN));
    }

    @Test
    @Slow
    void aStoreWithoutANoteOfItsMarksKnowsThemByItsProgress() throws Exception {
        Database store = work.store(Kind.SQLITE);
        put(1);
        work.klaim(DRAIN).succeeds();
        // As in format 1, whose plans are never those of this release.
        store.execute("DELETE FROM klaim_cursor");
        program("in(!k, !v)@main.\nout(k, v)@events");
        log.marks().delete();
        put(2);

        assertStopsUntilLostMarksAreAccepted(work.klaim(DRAIN));
    }

    @Test
    @Slow
    void aMarksTopicThatIsDeletedUnderARunStopsIt() throws Exception {
        Database store = work.store(Kind.SQLITE);
        put(1);
        CompletableFuture<Result> run = work.background("run app.klaim");
        Kafka.await("it has published", () -> log.end(0) > 0 && store.count("sent") == 1);
        log.marks().delete();
        put(2);

        assertStopsUntilLostMarksAreAccepted(run.get());
    }

    private void assertStopsUntilLostMarksAreAccepted(Result stopped) throws Exception {
        assertThat(stopped.exits(1).err()).contains(log.marks().name() + " is missing", "accept-gap");
        assertThat(log.marks().exists()).isFalse();
        assertThat(log.committed()).containsExactly("k=1");
        Result accepted = work.klaim("accept-gap app.klaim").succeeds();
        assertThat(accepted.out() + accepted.err()).contains(log.marks().name(), "may be repeated");
        work.klaim(DRAIN).succeeds();
        assertThat(log.committed()).containsExactly("k=1", "k=2");
    }

    @Test
    void aNewStoreIsNotTakenForDone() throws Exception {
        Database store = work.store(Kind.SQLITE);
        put(1);
        work.klaim(DRAIN).succeeds();
        store.wipe();
        put(2);
        work.klaim(DRAIN).succeeds();
        assertThat(log.committed()).containsExactly("k=1", "k=2");
    }

    @Test
    void aMissingTopicIsNamedBeforeAnyTupleMoves() throws Exception {
        log.delete();
        put(1);
        assertThat(work.klaim(DRAIN).exits(1).err()).contains("no topic " + log.name());
        assertThat(work.get("main")).hasSize(1);
    }
}
