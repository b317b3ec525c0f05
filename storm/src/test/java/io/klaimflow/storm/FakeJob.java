package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Job;
import io.klaimflow.runtime.engine.Worker;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Sends numbered batches down every lane of a chain of stages, and records what becomes of them. */
final class FakeJob implements Job {
    /** What a stage does with a batch: false fails the delivery. */
    interface Behaviour {
        boolean accepts(int stage, long txid) throws InterruptedException;
    }

    /** A batch at a stage. Each stage appends its number to the payload, which starts as the source's lane. */
    record Visit(int stage, int lane, long txid, String payload) {}

    final List<Visit> visits = Collections.synchronizedList(new ArrayList<>());
    final List<Long> failed = Collections.synchronizedList(new ArrayList<>());
    final CompletableFuture<Throwable> aborted = new CompletableFuture<>();

    final AtomicInteger feedersOpened = new AtomicInteger();

    private final Plan plan;
    private final int batches;
    private final Behaviour behaviour;
    private final CountDownLatch unacked;

    FakeJob(int stages, int lanes, int batches, Behaviour behaviour) {
        List<Stage> chain = IntStream.range(0, stages)
                .mapToObj(n -> new Stage("stage" + n, "default", Guarantee.EXACTLY_ONCE, List.of(), false, null))
                .toList();
        Flow flow = new Flow("flow", Flow.Kind.TRIGGER, null, chain, lanes, false);
        this.plan =
                new Plan("fake", List.of(), new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), lanes, List.of(flow));
        this.batches = batches;
        this.behaviour = behaviour;
        this.unacked = new CountDownLatch(lanes * batches);
    }

    void awaitAllAcked() throws InterruptedException {
        unacked.await();
    }

    List<Long> txidsAt(int stage, int lane) {
        return List.copyOf(visits).stream()
                .filter(visit -> visit.stage() == stage && visit.lane() == lane)
                .map(Visit::txid)
                .toList();
    }

    @Override
    public Plan plan() {
        return plan;
    }

    @Override
    public Feeder feeder(Flow flow, int lane) {
        feedersOpened.incrementAndGet();
        Deque<Long> due = new ArrayDeque<>();
        IntStream.rangeClosed(1, batches).forEach(txid -> due.add((long) txid));
        byte[] payload = ("lane" + lane).getBytes(StandardCharsets.UTF_8);
        return new Feeder() {
            @Override
            public Delivery next() {
                Long txid = due.poll();
                return txid == null
                        ? null
                        : new Delivery(new Batch("stream", txid, 0, 0, 0, payload), unacked::countDown, () -> {
                            failed.add(txid);
                            due.add(txid);
                        });
            }

            @Override
            public void pause(long maxMillis) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(maxMillis));
            }
        };
    }

    @Override
    public Worker worker(Flow flow, int stage, int lane) {
        return batch -> {
            String payload = new String(batch.payload(), StandardCharsets.UTF_8);
            visits.add(new Visit(stage, lane, batch.txid(), payload));
            try {
                boolean accepted = behaviour.accepts(stage, batch.txid());
                return accepted ? batch.onward(0, (payload + ">" + stage).getBytes(StandardCharsets.UTF_8)) : null;
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        };
    }

    @Override
    public void abort(Throwable cause) {
        aborted.complete(cause);
    }
}
