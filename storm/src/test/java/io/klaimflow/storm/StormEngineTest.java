package io.klaimflow.storm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.runtime.engine.Engine;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** These tests run at the same time, so they also show that runs can share a cluster. */
@Timeout(120)
@Execution(ExecutionMode.CONCURRENT)
class StormEngineTest {
    private static AutoCloseable cluster;

    @BeforeAll
    static void startCluster() {
        cluster = StormEngine.keepCluster();
    }

    @AfterAll
    static void stopCluster() throws Exception {
        cluster.close();
    }

    private static void runToEnd(StormEngine engine, FakeJob job) throws InterruptedException {
        try (Engine.Running running = engine.start(job)) {
            job.awaitAllAcked();
        }
        assertThat(job.aborted).isNotDone();
    }

    @Test
    void eachLaneCarriesItsOwnBatchesThroughEveryStageInOrder() throws Exception {
        FakeJob job = new FakeJob(3, 3, 50, (stage, txid) -> true);

        runToEnd(new StormEngine(), job);

        List<Long> all = LongStream.rangeClosed(1, 50).boxed().toList();
        for (int lane = 0; lane < 3; lane++) {
            assertThat(job.txidsAt(1, lane)).isEqualTo(all);
            assertThat(job.txidsAt(2, lane)).isEqualTo(all);
        }
        assertThat(job.visits).allSatisfy(visit -> assertThat(visit.payload())
                .isEqualTo("lane" + visit.lane() + (visit.stage() == 2 ? ">1" : "")));
        assertThat(job.failed).isEmpty();
    }

    @Test
    void aJobThatEndsWhileItIsLaunchedLeavesTheClusterToTheOthers() throws Exception {
        FakeJob brief = new FakeJob(2, 1, 0, (stage, txid) -> true);
        new StormEngine().start(brief).close();

        assertThat(brief.feedersOpened).hasValue(1);
        runToEnd(new StormEngine(), new FakeJob(2, 1, 1, (stage, txid) -> true));
    }

    @Test
    void anInterruptDoesNotCutALaunchShort() {
        FakeJob brief = new FakeJob(2, 1, 0, (stage, txid) -> true);
        Engine.Running running = new StormEngine().start(brief);

        Thread.currentThread().interrupt();
        running.close();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(brief.feedersOpened).hasValue(1);
    }

    @Test
    void aBatchThatTheLastStageRefusesIsFailedAtItsSourceAndReplayed() throws Exception {
        AtomicBoolean refused = new AtomicBoolean();
        FakeJob job = new FakeJob(3, 1, 3, (stage, txid) -> stage != 2 || txid != 2 || refused.getAndSet(true));

        runToEnd(new StormEngine(), job);

        assertThat(job.failed).containsExactly(2L);
        assertThat(job.txidsAt(1, 0)).containsExactlyInAnyOrder(1L, 2L, 2L, 3L);
        assertThat(job.txidsAt(2, 0)).containsExactlyInAnyOrder(1L, 2L, 2L, 3L);
    }

    @Test
    void aSlowStageTimesOutNeitherItsBatchNorThoseBehindIt() throws Exception {
        Duration timeout = Duration.ofSeconds(3);
        FakeJob job = new FakeJob(2, 1, 3, (stage, txid) -> {
            if (txid == 1) {
                // Storm notices a timeout after at most twice its length.
                Thread.sleep(timeout.toMillis() * 2 + 500);
            }
            return true;
        });

        runToEnd(new StormEngine(timeout), job);

        assertThat(job.failed).isEmpty();
        assertThat(job.txidsAt(1, 0)).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aWorkerThatThrowsAbortsItsJobAndNotTheProcess() throws Exception {
        Error bug = new StackOverflowError();
        FakeJob job = new FakeJob(2, 1, 1, (stage, txid) -> {
            throw bug;
        });

        try (Engine.Running running = new StormEngine().start(job)) {
            assertThat(job.aborted.get()).isSameAs(bug);
        }
    }

    @Test
    void closingWaitsForAStageAtWorkAndStartsNoOther() throws Exception {
        CountDownLatch working = new CountDownLatch(1);
        CountDownLatch mayFinish = new CountDownLatch(1);
        FakeJob job = new FakeJob(3, 1, 5, (stage, txid) -> {
            working.countDown();
            mayFinish.await();
            return true;
        });
        Engine.Running running = new StormEngine().start(job);
        working.await();

        CompletableFuture<Void> closed = CompletableFuture.runAsync(running::close);
        assertThatThrownBy(() -> closed.get(1, TimeUnit.SECONDS)).isInstanceOf(TimeoutException.class);
        mayFinish.countDown();
        closed.get();

        assertThat(job.visits).containsExactly(new FakeJob.Visit(1, 0, 1, "lane0"));
    }
}
