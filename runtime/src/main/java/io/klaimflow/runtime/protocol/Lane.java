package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.runtime.RunFailure;
import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.instance.Payload;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.machine.Setting;
import io.klaimflow.runtime.machine.Witness;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.plan.StageMap;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BooleanSupplier;

/**
 * One copy of a flow, and its stream's records at the source.
 *
 * @param epoch the stream's, when this plan took it
 */
public record Lane(Deployment deployment, Flow flow, int number, String stream, long epoch) {
    public Store source() {
        return deployment.store(flow.source());
    }

    /** The stream's row, unless its store has been put back to before it was made. */
    Ledger.Stream read(Transaction transaction) {
        return transaction.ledger().stream(stream)
                .orElseThrow(() -> Gap.restoredSource(source()).stop());
    }

    /** The stream's row, if this run may still number batches in it. */
    public Ledger.Stream readOpen(Transaction transaction) {
        Ledger.Stream row = read(transaction);
        if (row.epoch() < epoch) {
            throw Gap.restoredSource(source()).stop();
        }
        if (row.epoch() != epoch || row.phase() != Ledger.Phase.OPEN) {
            throw new RunFailure(
                    "another run of " + row.program() + ", with other text, sites or flags, has taken over");
        }
        return row;
    }

    /** Whether this run may still start work in the lane. */
    public boolean isOpen(Transaction transaction) {
        Ledger.Stream row = read(transaction);
        return row.epoch() == epoch && row.phase() == Ledger.Phase.OPEN;
    }

    StageMap map(int stage) {
        return new StageMap(deployment.plan(), deployment.graph(), flow, stage);
    }

    Setting setting(StageMap stage, Ambient ambient, Witness witness) {
        return new Setting(
                deployment.plan().program(),
                deployment.graph(),
                deployment.dependencies(),
                stage,
                number,
                deployment.endpoints(),
                deployment.limits(),
                ambient,
                witness);
    }

    /** For reading batches, which may only name values that the source's store has. Use it outside a transaction. */
    SharedValues valuesOfBatches() {
        return new SharedValues(deployment.values(), hash -> source().read(
                        transaction -> transaction.values().get(hash)));
    }

    /** A batch that is not retired, exactly as it was first made. */
    Batch replay(Transaction transaction, Ledger.Stream row, long txid) {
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
    Ledger.Stream retire(Transaction transaction, Ledger.Stream row, long txid, long token, SharedValues values) {
        if (txid <= row.retired() || !token(transaction, row, txid).equals(OptionalLong.of(token))) {
            return row;
        }
        Ledger.Stream retired = row.retiredAt(txid, token);
        transaction.ledger().update(retired);
        if (flow.circular()) {
            // Such a flow has one batch in flight.
            Payload.release(replay(transaction, row, txid).payload(), values);
        }
        transaction.ledger().prune(stream, flow.source().id(), txid);
        return retired;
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

    /**
     * Like {@link #finish}, and then makes further batches of the turns that are unfinished, for as long as it is asked to go on.
     * Says whether nothing is left.
     */
    public boolean finishTurns(Context context, BooleanSupplier goesOn) {
        SourceStage source = null;
        while (true) {
            finish(context);
            // In one transaction, since a batch in flight may yet leave turns, and another run may make a batch of
            // them.
            boolean done = source().write(transaction -> {
                Ledger.Stream row = read(transaction);
                return row.epoch() != epoch
                        || (row.retired() == row.txid() && !new UnfinishedTurns(this).any(transaction));
            });
            if (done || !goesOn.getAsBoolean()) {
                return done;
            }
            source = source == null ? new SourceStage(this, context) : source;
            source.continueTurns();
        }
    }

    /** Lets the unfinished turns go on as instances that are ready, ahead of which other tuples may come. */
    public void releaseTurns() {
        UnfinishedTurns unfinished = new UnfinishedTurns(this);
        boolean more = true;
        while (more) {
            more = source().write(transaction -> {
                if (read(transaction).epoch() != epoch) {
                    return false;
                }
                unfinished.release(transaction);
                return unfinished.any(transaction);
            });
        }
    }

    /** Takes the batches in flight through their remaining stages on this thread, and retires them, or throws why it cannot. */
    private void finish(Context context) {
        while (true) {
            // The stages of an aborted run refuse every batch.
            context.supervisor().rethrowFailure();
            Optional<Batch> next = source().write(transaction -> {
                Ledger.Stream row = read(transaction);
                boolean inFlight = row.epoch() == epoch && row.retired() < row.txid();
                return inFlight ? Optional.of(replay(transaction, row, row.retired() + 1)) : Optional.<Batch>empty();
            });
            if (next.isEmpty()) {
                return;
            }
            Batch batch = next.get();
            new Tracer(this, 0, context).replayed(batch);
            if (carry(batch, context)) {
                source().write(transaction -> {
                    SharedValues values = SharedValues.of(transaction, deployment.values());
                    retire(transaction, read(transaction), batch.txid(), batch.token(), values);
                    values.write(transaction);
                    return true;
                });
            } else {
                Audit.require(this);
            }
        }
    }

    private boolean carry(Batch batch, Context context) {
        Batch carried = batch;
        for (int stage = 1; carried != null && stage < flow.stages().size(); stage++) {
            carried = new StageWorker(this, stage, context).attempt(carried);
        }
        return carried != null;
    }
}
