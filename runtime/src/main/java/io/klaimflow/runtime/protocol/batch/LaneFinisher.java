package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.protocol.source.UnfinishedTurns;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.StoreException;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;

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
            shrinking(source.sizer, source::continueTurns);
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
        List<StageWorker> workers = IntStream.range(1, lane.flow().stages().size())
                .mapToObj(stage -> new StageWorker(lane, stage, context))
                .toList();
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
            if (passesAllStages(next.get(), workers)) {
                source.retire(next.get());
            } else {
                RestoreCheck.require(lane);
            }
        }
    }

    private static boolean passesAllStages(Batch batch, List<StageWorker> workers) {
        Batch carried = batch;
        for (int i = 0; carried != null && i < workers.size(); i++) {
            StageWorker worker = workers.get(i);
            Batch input = carried;
            carried = shrinking(worker.sizer, () -> Optional.ofNullable(worker.attempt(input)))
                    .orElse(null);
        }
        return carried != null;
    }

    /** Tries again at once with less, since a finisher that is made after the outage would start with as much as this one did. */
    private static <T> T shrinking(BatchSizer sizer, Supplier<T> work) {
        while (true) {
            int before = sizer.current();
            try {
                return work.get();
            } catch (StoreException.Overload overload) {
                if (sizer.current() == before) {
                    throw overload;
                }
            }
        }
    }
}
