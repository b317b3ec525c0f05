package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.protocol.source.UnfinishedTurns;
import io.klaimflow.runtime.store.Ledger;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** Ends a lane's work in flight on the calling thread, with no engine. A clean stop and a takeover both use it. */
public final class LaneFinisher {
    private final Lane lane;
    private final RunContext context;
    private final SourceStage source;
    private final UnfinishedTurns unfinished;

    public LaneFinisher(Lane lane, RunContext context) {
        this.lane = lane;
        this.context = context;
        this.source = new SourceStage(lane, context);
        this.unfinished = new UnfinishedTurns(lane);
    }

    /** Finishes the batches in flight, and then the unfinished turns for as long as it is asked to go on. Says whether nothing is left. */
    public boolean finish(BooleanSupplier goesOn) {
        while (true) {
            finishBatches();
            // Both are checked in one transaction, since a batch can leave turns and another run can make a batch of
            // turns.
            boolean done = lane.source().write(transaction -> {
                Ledger.Stream row = lane.read(transaction);
                return row.epoch() != lane.epoch() || (row.retired() == row.txid() && !unfinished.any(transaction));
            });
            if (done || !goesOn.getAsBoolean()) {
                return done;
            }
            source.continueTurns();
        }
    }

    /** Moves the unfinished turns to the ready queue, where they no longer hold back other tuples. */
    public void releaseTurns() {
        boolean more = true;
        while (more) {
            more = lane.source().write(transaction -> {
                if (lane.read(transaction).epoch() != lane.epoch()) {
                    return false;
                }
                unfinished.release(transaction);
                return unfinished.any(transaction);
            });
        }
    }

    private void finishBatches() {
        while (true) {
            // The stages of an aborted run refuse every batch.
            context.supervisor().rethrowFailure();
            Optional<Batch> next = lane.source().write(transaction -> {
                Ledger.Stream row = lane.read(transaction);
                boolean inFlight = row.epoch() == lane.epoch() && row.retired() < row.txid();
                return inFlight
                        ? Optional.of(lane.replay(transaction, row, row.retired() + 1))
                        : Optional.<Batch>empty();
            });
            if (next.isEmpty()) {
                return;
            }
            source.traceReplay(next.get());
            if (passesAllStages(next.get())) {
                source.retire(next.get());
            } else {
                RestoreCheck.require(lane);
            }
        }
    }

    private boolean passesAllStages(Batch batch) {
        Batch carried = batch;
        for (int stage = 1; carried != null && stage < lane.flow().stages().size(); stage++) {
            carried = new StageWorker(lane, stage, context).attempt(carried);
        }
        return carried != null;
    }
}
