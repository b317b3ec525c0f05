package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.error.Gap;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.instance.BatchPayload;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.EffectListener;
import io.klaimflow.runtime.transaction.StageSetup;
import java.util.OptionalLong;

/**
 * One copy of a flow, and its stream's records at the source.
 *
 * @param epoch the stream's, when this plan took it
 */
public record Lane(Deployment deployment, Flow flow, int number, String stream, long epoch) {
    public Store source() {
        return deployment.store(flow.source());
    }

    /** The stream's row. If it is gone, the next start finds out why. */
    public Ledger.Stream read(Transaction transaction) {
        return transaction.ledger().stream(stream)
                .orElseThrow(() ->
                        new RunFailure("another run of " + deployment.plan().program()
                                + ", with other text, sites or flags, has taken over; or the program was removed; or "
                                + source().address()
                                + " was put back to before this run began"));
    }

    /** The stream's row, if this run may still number batches in it. */
    public Ledger.Stream readOpen(Transaction transaction) {
        Ledger.Stream row = read(transaction);
        if (row.epoch() < epoch) {
            throw Gap.restoredSource(source().address()).stop();
        }
        if (row.epoch() != epoch || row.phase() != Ledger.Phase.OPEN) {
            throw new RunFailure("another run of " + row.program()
                    + ", with other text, sites or flags, has taken over; or the program was removed");
        }
        return row;
    }

    /** Whether this run may still start work in the lane. */
    public boolean isOpen(Transaction transaction) {
        Ledger.Stream row = read(transaction);
        return row.epoch() == epoch && row.phase() == Ledger.Phase.OPEN;
    }

    public StageRouter router(int stage) {
        return new StageRouter(deployment.plan(), deployment.graph(), flow, stage);
    }

    public StageSetup setup(StageRouter stage, EvaluationContext ambient, EffectListener listener) {
        return new StageSetup(
                deployment.plan().program(),
                deployment.graph(),
                deployment.dependencies(),
                stage,
                deployment.endpoints(),
                deployment.limits(),
                deployment.history(),
                ambient,
                listener);
    }

    /** For reading batches, which may only name values that the source's store has. Use it outside a transaction. */
    public SharedValues valuesOfBatches() {
        return new SharedValues(deployment.values(), hash -> source().read(
                        transaction -> transaction.values().get(hash)));
    }

    /** A batch that is not retired, exactly as it was first made. */
    public Batch replay(Transaction transaction, Ledger.Stream row, long txid) {
        Ledger.Entry entry =
                transaction.ledger().journal(stream, flow.source().id(), txid).get(0);

        return new Batch(stream, txid, entry.token(), entry.previousToken(), row.retired(), entry.payload());
    }

    /** The token that the source gave the newest retired batch, or a later one. */
    OptionalLong token(Transaction transaction, Ledger.Stream row, long txid) {
        return txid == row.txid()
                ? OptionalLong.of(row.token())
                : transaction.ledger().previousToken(stream, flow.source().id(), txid + 1);
    }

    /** The token that a stage gave the newest retired batch or a later one, if it has finished that. The source is stage 0. */
    public OptionalLong tokenFrom(int index, long txid) {
        Stage stage = flow.stages().get(index);
        return deployment
                .store(stage)
                .read(transaction -> index == 0
                        ? token(transaction, read(transaction), txid)
                        : transaction
                                .ledger()
                                .progress(stream, stage.id())
                                .filter(row -> row.finishedTxid() == txid)
                                .map(row -> OptionalLong.of(row.onwardToken()))
                                .orElseGet(() -> transaction.ledger().previousToken(stream, stage.id(), txid + 1)));
    }

    /** Records that the last stage has finished the batch, and so that every stage has finished all up to it.
     *
     * @param values the caller writes them last, as every transaction does, so that their rows cause no deadlock
     */
    public Ledger.Stream retire(
            Transaction transaction, Ledger.Stream row, long txid, long token, SharedValues values) {
        if (txid <= row.retired() || !token(transaction, row, txid).equals(OptionalLong.of(token))) {
            return row;
        }
        Ledger.Stream retired = row.retiredAt(txid, token);
        transaction.ledger().update(retired);
        if (flow.circular()) {
            // Such a flow has one batch in flight.
            BatchPayload.release(replay(transaction, row, txid).payload(), values);
        }
        transaction.ledger().prune(stream, flow.source().id(), txid);
        return retired;
    }

    /** The name under which a stage keeps its mark in a topic. */
    public String topicWriter(Stage stage) {
        return stream + "-" + stage.id();
    }

    /** The progress of a stage that has finished what is retired, and no more. */
    public Ledger.Progress startingProgress(Stage stage, Ledger.Stream row) {
        return new Ledger.Progress(
                stream,
                stage.id(),
                row.program(),
                source().id(),
                epoch,
                row.retired(),
                row.retiredToken(),
                0,
                0,
                0,
                row.retiredToken());
    }
}
