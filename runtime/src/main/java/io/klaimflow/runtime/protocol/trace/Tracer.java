package io.klaimflow.runtime.protocol.trace;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.activity.ActivityRecorder;
import io.klaimflow.runtime.activity.AttemptSample;
import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.activity.TurnOutcomes;
import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Follows one stage's attempts, one at a time. It tells the observer of each if that is tracing, and the recorder of those
 * that fail, those that are replays and a few others. Bindings are spelled out only for whoever is told.
 */
public final class Tracer {
    /** In place of the order of the instance that failed. */
    private static final int NOBODY = Integer.MAX_VALUE;

    /** The tuples from {@code from} up to {@code to} fared alike. */
    private record Range(Attempt.Outcome outcome, int from, int to) {}

    private final Flow flow;
    private final int lane;
    private final Stage stage;
    private final Observer observer;
    private final ActivityRecorder recorder;
    private final Map<String, Set<String>> secretFields;
    private long sampledUntilNanos = System.nanoTime();
    /** A source's instances change as they run, so it has to copy those that may be shown. */
    private final int copiesWanted;

    private IntFunction<Instance> instances = List.<Instance>of()::get;
    private IntUnaryOperator orders = IntUnaryOperator.identity();
    private int total;
    private TurnOutcomes outcomes = new TurnOutcomes();
    private long txid;
    /** The newest batch of which an attempt has ended. */
    private long attemptedTxid;
    /** The tuples that were done before this attempt, or -1 until the progress row has been read. */
    private int doneBefore;

    private boolean finishedBefore;
    private int done;
    private long progressTxid;
    private int progressDone;

    public Tracer(
            Flow flow,
            Stage stage,
            int lane,
            Observer observer,
            ActivityRecorder recorder,
            FaultInjector faults,
            Map<String, Set<String>> secretFields) {
        this.flow = flow;
        this.stage = stage;
        this.lane = lane;
        this.observer = observer;
        this.recorder = recorder;
        this.secretFields = secretFields;
        this.copiesWanted = observer.tracing() || faults.any() ? Integer.MAX_VALUE : AttemptSample.TUPLES_SHOWN;
    }

    /** Gives what hears of each instance that the source takes. */
    public Consumer<Instance> beginSource(Ledger.Stream stream) {
        List<Instance> copies = new ArrayList<>();
        reset(stream.txid() + 1, 0, copies::get, 0);
        progressTxid = stream.txid();
        progressDone = stream.done();
        return instance -> {
            if (total++ < copiesWanted) {
                copies.add(instance.copy());
            }
        };
    }

    public void sourceDone(int count) {
        done = total;
        progressTxid = txid;
        progressDone = count;
        finished();
    }

    /** A replay skips the source. What it shows are the instances that the source passed on. */
    public void replayed(Batch batch, List<Instance> passedOn, Ledger.Stream stream) {
        observer.replayed();
        recorder.count(stage, Meters.REPLAYS, 1);

        reset(batch.txid(), passedOn.size(), passedOn::get, passedOn.size());

        finishedBefore = true;
        progressTxid = stream.txid();
        progressDone = stream.done();
        finished();
    }

    /** @param own gives each of the stage's own instances in the batch, of which there are {@code count} */
    public void begin(Batch batch, IntFunction<Instance> own, int count) {
        reset(batch.txid(), -1, own, count);
        orders = nth -> own.apply(nth).order;
    }

    /** Notes a state of the progress row that is committed. */
    public void saw(Ledger.Progress row) {
        done = row.txid() > txid ? total : row.txid() == txid ? row.done() - row.unconfirmed() : 0;
        progressTxid = row.txid();
        progressDone = row.done();
        if (doneBefore < 0) {
            doneBefore = row.txid() == txid ? row.done() : done;
            finishedBefore = row.finishedTxid() >= txid;
        }
    }

    public void saw(TurnOutcomes some) {
        outcomes.addAll(some);
    }

    public void finished() {
        tell(finishedBefore ? Attempt.Outcome.SKIPPED : Attempt.Outcome.DONE, total, null);
    }

    public void failed(FaultInjector.InjectedFault injected) {
        failed(injected.order, "a fault that the run was asked to inject");
    }

    public void failed(StoreException failure) {
        failed(NOBODY, String.valueOf(failure.getMessage()));
    }

    private void failed(int order, String cause) {
        int culprit = IntStream.range(0, total)
                .filter(nth -> orders.applyAsInt(nth) == order)
                .findFirst()
                .orElse(done);
        recorder.count(stage, Meters.FAILURES, 1);
        tell(Attempt.Outcome.FAILED, culprit, cause);
    }

    private void tell(Attempt.Outcome outcome, int culprit, @Nullable String cause) {
        boolean replay = finishedBefore || doneBefore > 0 || txid <= attemptedTxid;
        attemptedTxid = Math.max(attemptedTxid, txid);
        if (replay || cause != null || (total > 0 && isSampled())) {
            List<AttemptSample.Group> groups = ranges(culprit).stream()
                    .flatMap(this::groups)
                    .filter(group -> group.count() > 0)
                    .toList();
            recorder.keep(new AttemptSample(
                    System.currentTimeMillis(),
                    flow.id(),
                    stage.id(),
                    lane,
                    txid,
                    outcome.word(),
                    replay,
                    cause,
                    groups,
                    progressTxid,
                    progressDone));
        }
        if (observer.tracing()) {
            List<Attempt.Tuple> told = ranges(culprit).stream()
                    .flatMap(range ->
                            shown(range).stream().map(bindings -> new Attempt.Tuple(bindings, range.outcome())))
                    .toList();
            observer.attempted(new Attempt(flow, stage, lane, txid, outcome, told, progressTxid, progressDone));
        }
        // Or an idle stage would keep its last batch in memory.
        reset(txid, 0, List.<Instance>of()::get, 0);
    }

    /** A turn that ended as a dead letter is committed like any other, and must not look like one. */
    private Stream<AttemptSample.Group> groups(Range range) {
        List<Integer> alive = new ArrayList<>();
        List<TurnOutcomes.Death> dead = new ArrayList<>();
        for (int nth = range.from(); nth < range.to(); nth++) {
            TurnOutcomes.Death death =
                    range.outcome() == Attempt.Outcome.DONE ? outcomes.death(orders.applyAsInt(nth)) : null;
            if (death != null) {
                dead.add(death);
            } else if (nth < range.from() + AttemptSample.TUPLES_SHOWN) {
                alive.add(nth);
            }
        }
        List<TurnOutcomes.Death> firstDead = dead.subList(0, Math.min(dead.size(), AttemptSample.TUPLES_SHOWN));
        return Stream.of(
                AttemptSample.Group.of(
                        range.outcome().word(),
                        range.to() - range.from() - dead.size(),
                        alive.stream()
                                .map(nth -> instances.apply(nth).shown(secretFields))
                                .toList(),
                        alive.stream()
                                .map(nth -> range.outcome() == Attempt.Outcome.DONE
                                        ? outcomes.lastAction(orders.applyAsInt(nth))
                                        : "")
                                .toList()),
                AttemptSample.Group.of(
                        "dead",
                        dead.size(),
                        firstDead.stream()
                                .map(death -> death.instance().shown(secretFields))
                                .toList(),
                        firstDead.stream()
                                .map(death ->
                                        death.instance().mask(secretFields).text(death.cause()))
                                .toList()));
    }

    /** Ordinary attempts are all kept while they are few, and else one a second. */
    private boolean isSampled() {
        long now = System.nanoTime();
        long debt = Math.max(0, sampledUntilNanos - now);
        boolean sampled = debt < TimeUnit.SECONDS.toNanos(5);
        sampledUntilNanos = now + debt + (sampled ? TimeUnit.SECONDS.toNanos(1) : 0);
        return sampled;
    }

    private List<Range> ranges(int culprit) {
        int skipped = Math.min(Math.max(doneBefore, 0), culprit);
        int committed = Math.min(Math.max(done, skipped), culprit);
        return Stream.of(
                        new Range(Attempt.Outcome.SKIPPED, 0, Math.min(skipped, total)),
                        new Range(Attempt.Outcome.DONE, skipped, Math.min(committed, total)),
                        new Range(Attempt.Outcome.UNDONE, committed, Math.min(culprit, total)),
                        new Range(Attempt.Outcome.FAILED, culprit, Math.min(culprit + 1, total)))
                .filter(range -> range.from() < range.to())
                .toList();
    }

    private List<Value.Obj> shown(Range range) {
        return IntStream.range(range.from(), range.to())
                .mapToObj(nth -> instances.apply(nth).shown(secretFields))
                .toList();
    }

    private void reset(long newTxid, int newDoneBefore, IntFunction<Instance> newInstances, int newTotal) {
        instances = newInstances;
        orders = IntUnaryOperator.identity();
        total = newTotal;
        txid = newTxid;
        doneBefore = newDoneBefore;
        finishedBefore = false;
        outcomes = new TurnOutcomes();
        done = 0;
    }
}
