package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.machine.Instance;
import io.klaimflow.runtime.machine.Intake;
import io.klaimflow.runtime.machine.Payload;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.store.Ledger;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Follows one stage's attempts, one at a time, and tells the observer of each if it is tracing. */
final class Tracer {
    /** In place of the order of the instance that failed. */
    static final int NOBODY = Integer.MAX_VALUE;

    private record Seen(Value.Obj bindings, int order) {}

    private final Lane lane;
    private final Stage stage;
    private final Observer observer;
    private final List<Seen> tuples = new ArrayList<>();
    private long txid;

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
    }

    /** Gives what hears of each instance that the source takes. */
    Consumer<Instance> beginSource(Ledger.Stream stream) {
        reset(stream.txid() + 1, 0);
        progressTxid = stream.txid();
        progressDone = stream.done();
        return instance -> add(instance, Intake.orderOf(tuples.size()));
    }

    void sourceDone(int count) {
        done = tuples.size();
        progressTxid = txid;
        progressDone = count;
        finished();
    }

    /** A replay skips the source. What it shows are the instances that the source passed on. */
    void replayed(Batch batch) {
        observer.replayed();
        if (observer.tracing()) {
            reset(batch.txid(), 0);
            Payload.decode(batch.payload(), lane.deployment().texts()).forEach(instance -> add(instance, 0));
            Ledger.Stream stream = lane.source().read(lane::read);
            finishedBefore = true;
            doneBefore = tuples.size();
            progressTxid = stream.txid();
            progressDone = stream.done();
            finished();
        }
    }

    void begin(Batch batch, Share share) {
        reset(batch.txid(), -1);
        for (int nth = 0; nth < share.total(); nth++) {
            add(share.own(nth), share.order(nth));
        }
    }

    /** Notes a state of the progress row that is committed. */
    void saw(Ledger.Progress row) {
        done = row.txid() > txid ? tuples.size() : row.txid() == txid ? row.done() - row.unconfirmed() : 0;
        progressTxid = row.txid();
        progressDone = row.done();
        if (doneBefore < 0) {
            doneBefore = row.txid() == txid ? row.done() : done;
            finishedBefore = row.finishedTxid() >= txid;
        }
    }

    void finished() {
        tell(finishedBefore ? Attempt.Outcome.SKIPPED : Attempt.Outcome.DONE, tuples.size());
    }

    void failed(int order) {
        int culprit = IntStream.range(0, tuples.size())
                .filter(nth -> tuples.get(nth).order() == order)
                .findFirst()
                .orElse(done);
        tell(Attempt.Outcome.FAILED, culprit);
    }

    private void tell(Attempt.Outcome outcome, int culprit) {
        if (observer.tracing()) {
            List<Attempt.Tuple> told = new ArrayList<>();
            for (int nth = 0; nth < tuples.size() && nth <= culprit; nth++) {
                told.add(new Attempt.Tuple(tuples.get(nth).bindings(), outcome(nth, culprit)));
            }
            observer.attempted(
                    new Attempt(lane.flow(), stage, lane.number(), txid, outcome, told, progressTxid, progressDone));
        }
    }

    private Attempt.Outcome outcome(int nth, int culprit) {
        if (nth == culprit) {
            return Attempt.Outcome.FAILED;
        } else if (nth < doneBefore) {
            return Attempt.Outcome.SKIPPED;
        }
        return nth < done ? Attempt.Outcome.DONE : Attempt.Outcome.UNDONE;
    }

    private void reset(long newTxid, int newDoneBefore) {
        tuples.clear();
        txid = newTxid;
        doneBefore = newDoneBefore;
        finishedBefore = false;
        done = 0;
    }

    private void add(Instance instance, int order) {
        if (observer.tracing()) {
            tuples.add(new Seen(instance.shown(), order));
        }
    }
}
