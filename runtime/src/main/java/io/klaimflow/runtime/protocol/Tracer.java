package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.activity.Recorder;
import io.klaimflow.runtime.activity.Sample;
import io.klaimflow.runtime.activity.Sampler;
import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.Payload;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.StoreException;
import java.util.ArrayList;
import java.util.List;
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
final class Tracer {
    /** In place of the order of the instance that failed. */
    private static final int NOBODY = Integer.MAX_VALUE;

    /** The tuples from {@code from} up to {@code to} fared alike. */
    private record Range(Attempt.Outcome outcome, int from, int to) {}

    private final Lane lane;
    private final Stage stage;
    private final Observer observer;
    private final Recorder recorder;
    private final Sampler sampler = new Sampler();
    /** A source's instances change as they run, so it has to copy those that may be shown. */
    private final int copiesWanted;

    private IntFunction<Instance> instances = List.<Instance>of()::get;
    private IntUnaryOperator orders = IntUnaryOperator.identity();
    private int total;
    private long txid;
    /** The newest batch of which an attempt has ended. */
    private long attemptedTxid;
    /** The tuples that were done before this attempt, or -1 until the progress row has been read. */
    private int doneBefore;

    private boolean finishedBefore;
    private int done;
    private long progressTxid;
    private int progressDone;

    Tracer(Lane lane, int index, Context context) {
        this.lane = lane;
        this.stage = lane.flow().stages().get(index);
        this.observer = context.observer();
        this.recorder = context.recorder();
        this.copiesWanted = observer.tracing() || context.faults().any() ? Integer.MAX_VALUE : Sample.TUPLES_SHOWN;
    }

    /** Gives what hears of each instance that the source takes. */
    Consumer<Instance> beginSource(Ledger.Stream stream) {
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

    void sourceDone(int count) {
        done = total;
        progressTxid = txid;
        progressDone = count;
        finished();
    }

    /** A replay skips the source. What it shows are the instances that the source passed on. */
    void replayed(Batch batch) {
        observer.replayed();
        recorder.count(stage, Meters.REPLAYS, 1);
        List<Instance> passedOn = Payload.decode(
                        batch.payload(), lane.deployment().texts(), lane.valuesOfBatches())
                .instances();
        reset(batch.txid(), passedOn.size(), passedOn::get, passedOn.size());
        Ledger.Stream stream = lane.source().read(lane::read);
        finishedBefore = true;
        progressTxid = stream.txid();
        progressDone = stream.done();
        finished();
    }

    void begin(Batch batch, StageInput input) {
        reset(batch.txid(), -1, input::own, input.total());
        orders = nth -> input.own(nth).order;
    }

    /** Notes a state of the progress row that is committed. */
    void saw(Ledger.Progress row) {
        done = row.txid() > txid ? total : row.txid() == txid ? row.done() - row.unconfirmed() : 0;
        progressTxid = row.txid();
        progressDone = row.done();
        if (doneBefore < 0) {
            doneBefore = row.txid() == txid ? row.done() : done;
            finishedBefore = row.finishedTxid() >= txid;
        }
    }

    void finished() {
        tell(finishedBefore ? Attempt.Outcome.SKIPPED : Attempt.Outcome.DONE, total, null);
    }

    void failed(Faults.Sprung sprung) {
        failed(sprung.order, "a fault that the run was asked to inject");
    }

    void failed(StoreException failure) {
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
        if (replay || cause != null || (total > 0 && sampler.picks())) {
            List<Sample.Group> groups = ranges(culprit).stream()
                    .map(range -> Sample.Group.of(
                            range.outcome().word(), range.to() - range.from(), shown(range, Sample.TUPLES_SHOWN)))
                    .toList();
            recorder.keep(new Sample(
                    System.currentTimeMillis(),
                    lane.flow().id(),
                    stage.id(),
                    lane.number(),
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
                            shown(range, total).stream().map(bindings -> new Attempt.Tuple(bindings, range.outcome())))
                    .toList();
            observer.attempted(
                    new Attempt(lane.flow(), stage, lane.number(), txid, outcome, told, progressTxid, progressDone));
        }
        // Or an idle stage would keep its last batch in memory.
        reset(txid, 0, List.<Instance>of()::get, 0);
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

    private List<Value.Obj> shown(Range range, int most) {
        return IntStream.range(range.from(), range.to())
                .limit(most)
                .mapToObj(nth -> instances.apply(nth).shown())
                .toList();
    }

    private void reset(long newTxid, int newDoneBefore, IntFunction<Instance> newInstances, int newTotal) {
        instances = newInstances;
        orders = IntUnaryOperator.identity();
        total = newTotal;
        txid = newTxid;
        doneBefore = newDoneBefore;
        finishedBefore = false;
        done = 0;
    }
}
