package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.activity.TurnOutcomes;
import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.engine.Worker;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.instance.BatchPayload;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.interpreter.FaultHook;
import io.klaimflow.runtime.interpreter.TurnCounter;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.plan.PlanOptions;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.restore.RestoreCheck;
import io.klaimflow.runtime.protocol.source.UnfinishedTurns;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.protocol.trace.Tracer;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.BatchTooLarge;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A stage after the source. Each of its transactions begins by locking its progress row, and does only what that row says is
 * next: the rest of the current batch, or the batch after a finished one. A duplicate, a batch that overtook another, a worker
 * that thawed, a second copy of the program and a commit whose reply was lost are all this one case.
 */
public final class StageWorker implements Worker {
    /** What the progress row makes of a batch. */
    private sealed interface Verdict {}

    /** It is early, or retired already, or not the batch that the row knows under that txid. */
    private record Refused() implements Verdict {}

    /** The stage has done all of it. */
    private record Finished(Batch onward) implements Verdict {}

    /** The stage's own instances from {@code from} up to {@code to} are next; {@code row} is the progress before them. */
    private record Slice(Ledger.Progress row, int from, int to) implements Verdict {}

    /** A checkpoint is written. Only the last of a batch has the output. */
    private record Committed(
            Ledger.Progress row,
            int tuples,
            int deadLetters,
            @Nullable Batch onward) implements Verdict {}

    /** The first of the two transactions of a weaker guarantee is written, and this is the second. */
    private record HalfDone(Ledger.Progress row, Function<Transaction, Verdict> rest) implements Verdict {}

    /** A rival can make a stage refuse the oldest batch in flight once, but not this often in a row. */
    private static final int MOST_REFUSALS = 5;

    private final StageContext shared;
    private final RunContext context;
    private final @Nullable TopicPublisher publisher;
    final BatchSizer sizer;
    private final Tracer tracer;
    private long refusedToken;
    private int refusals;

    public StageWorker(Lane lane, int index, RunContext context) {
        this.shared = new StageContext(lane, index, context);
        this.context = context;
        this.publisher = TopicPublisher.of(lane, shared.stage).orElse(null);
        // A topic takes a whole batch or nothing.
        this.sizer = new BatchSizer(publisher == null ? context.checkpoint() : PlanOptions.WHOLE_BATCH);
        this.tracer = context.tracer(lane, index);
    }

    @Override
    public @Nullable Batch process(Batch batch) {
        String part = shared.lane.stream() + " " + shared.stage.id();
        try {
            Batch onward = attempt(batch);
            context.troubles().clear(part);
            return onward;
        } catch (StoreException.Outage outage) {
            context.report(part, outage);
        } catch (RuntimeException | Error fatal) {
            context.supervisor().abort(fatal);
        }
        return null;
    }

    /** Like {@link #process}, but it throws what goes wrong. */
    @Nullable
    Batch attempt(Batch batch) {
        StageInput input = new StageInput(batch, shared.lane, shared.setup);
        tracer.begin(batch, input::own, input.total());
        while (context.supervisor().failure().isEmpty()) {
            try {
                Verdict verdict = new Checkpoint(batch, input).write();
                if (verdict instanceof Refused) {
                    countRefusal(batch);
                    return null;
                }
                refusals = 0;
                Batch onward =
                        verdict instanceof Committed committed ? committed.onward() : ((Finished) verdict).onward();
                if (onward != null) {
                    tracer.finished();
                    return onward;
                }
            } catch (BatchTooLarge failure) {
                sizer.failed(failure);
            } catch (FaultInjector.InjectedFault injected) {
                tracer.failed(injected);
                injected.crashIfAsked();
                return null;
            } catch (StoreException failure) {
                if (failure instanceof StoreException.Overload && publisher == null) {
                    sizer.overloaded(input.total());
                }
                tracer.failed(failure);
                throw failure;
            }
        }
        return null;
    }

    /** Stops the run if the stage refuses, again and again, a batch that nothing is ahead of and that no restore explains. */
    private void countRefusal(Batch batch) {
        if (batch.txid() != batch.retired() + 1) {
            return;
        }
        refusals = batch.token() == refusedToken ? refusals + 1 : 1;
        refusedToken = batch.token();
        if (refusals < MOST_REFUSALS) {
            return;
        }
        refusals = 0;
        Lane lane = shared.lane;
        RestoreCheck.require(lane);
        Optional<Ledger.Progress> row =
                shared.store.read(transaction -> transaction.ledger().progress(batch.stream(), shared.stage.id()));
        Ledger.Stream stream = lane.source().read(lane::read);
        if (stream.epoch() == lane.epoch()
                && stream.phase() != Ledger.Phase.CLOSED
                && stream.retired() == batch.retired()) {
            throw new RunFailure("the stage " + shared.stage.id() + " in " + shared.store.address() + " refuses batch "
                    + batch.txid() + " of "
                    + stream.program() + ", and no restore explains that. Its row in klaim_progress "
                    + row.map(it -> "says " + it.done() + " of " + it.total() + " tuples of batch " + it.txid())
                            .orElse("is gone")
                    + ". Nothing is lost; was one of Klaimflow's tables changed by hand?");
        }
    }

    /** One progress update, and the effects that it covers. */
    private final class Checkpoint {
        private final Batch batch;
        private final StageInput input;
        private final Stage stage = shared.stage;
        private final FaultInjector.Pass faults = context.faults().pass();

        private final SharedValues values = shared.lane.valuesOfBatches();

        /** Whether one transaction deals with the whole batch, and leaves to the next batch what it has no room for. */
        private final boolean takesWholeBatch = shared.lane.flow().circular() && stage.isTransactional();

        private boolean light = true;

        /** Why the stage's topic left out tuples, by their instance's order. */
        private Map<Integer, String> unpublished = Map.of();

        Checkpoint(Batch batch, StageInput input) {
            this.batch = batch;
            this.input = input;
            values.learnFrom(input.values);
        }

        Verdict write() {
            if (publisher != null && input.total() > 0) {
                // A batch is published only if the progress row says that it is next.
                Verdict next = shared.store.read(this::fence);
                if (!(next instanceof Slice)) {
                    return next;
                }
                Optional<Map<Integer, String>> published = publisher.publish(batch, input, faults);
                if (published.isEmpty()) {
                    return new Refused();
                }
                unpublished = published.get();
            }
            Verdict verdict = shared.store.write(transaction -> {
                Verdict next = fence(transaction);
                return next instanceof Slice slice ? apply(transaction, slice) : next;
            });
            if (verdict instanceof HalfDone half) {
                tracer.saw(half.row());
                faults.zone();
                verdict =
                        shared.store.write(transaction -> progress(transaction).equals(Optional.of(half.row()))
                                ? half.rest().apply(transaction)
                                : new Refused());
            }
            if (verdict instanceof Committed committed) {
                sizer.passed(light);
                tracer.saw(committed.row());
                shared.committed(committed.tuples(), committed.deadLetters());
            }
            return verdict;
        }

        private Verdict fence(Transaction transaction) {
            Ledger.Progress row = progress(transaction).orElse(null);
            if (row == null) {
                return new Refused();
            }
            tracer.saw(row);
            if (row.finishedTxid() >= batch.txid()) {
                return journalled(transaction);
            }
            boolean resumes =
                    row.txid() == batch.txid() && row.token() == batch.token() && row.total() == input.total();
            boolean follows = row.finishedTxid() == row.txid()
                    && row.txid() == batch.txid() - 1
                    && row.token() == batch.previousToken();
            if (!resumes && !follows) {
                return new Refused();
            }
            int from = resumes ? row.done() : 0;
            return new Slice(
                    row,
                    from,
                    takesWholeBatch ? input.total() : from + Math.min(sizer.current(), input.total() - from));
        }

        private Verdict apply(Transaction transaction, Slice slice) {
            if (input.total() == 0) {
                return record(
                        transaction, slice, new TurnScheduler.Result(List.of(), List.of(), 0, new TurnOutcomes()));
            }
            if (slice.row().unconfirmed() > 0) {
                return deadLetterUnconfirmed(transaction, slice.row());
            }
            return switch (stage.guarantee()) {
                case EXACTLY_ONCE -> {
                    TurnScheduler scheduler = applyEffects(transaction, slice, faults);
                    faults.zone();
                    yield record(transaction, slice, scheduler.writeInstances(transaction));
                }
                case AT_LEAST_ONCE -> {
                    TurnScheduler scheduler = applyEffects(transaction, slice, faults);
                    yield new HalfDone(slice.row(), second -> record(second, slice, scheduler.writeInstances(second)));
                }
                case AT_MOST_ONCE ->
                    new HalfDone(
                            countAhead(transaction, slice),
                            second -> record(
                                    second,
                                    slice,
                                    applyEffects(second, slice, FaultHook.NONE).writeInstances(second)));
            };
        }

        private TurnScheduler applyEffects(Transaction transaction, Slice slice, FaultHook faultHook) {
            TurnScheduler scheduler = scheduler(transaction, faultHook);
            input.admit(
                    slice.from(),
                    slice.to(),
                    scheduler,
                    publisher == null
                            ? scheduler::admit
                            : instance -> scheduler.admitPublished(instance, unpublished.get(instance.order)));
            scheduler.run();
            scheduler.writeEffects();
            light = scheduler.isLight();
            return scheduler;
        }

        private Ledger.Progress countAhead(Transaction transaction, Slice slice) {
            for (int nth = slice.from(); nth < slice.to(); nth++) {
                Instance instance = input.own(nth);
                faults.reach(instance.text, instance.step, instance.order);
            }
            Ledger.Progress row = after(slice, slice.to() - slice.from());
            transaction.ledger().update(row);
            return row;
        }

        private Verdict deadLetterUnconfirmed(Transaction transaction, Ledger.Progress row) {
            Slice slice = new Slice(row, row.done() - row.unconfirmed(), row.done());
            TurnScheduler scheduler = scheduler(transaction, FaultHook.NONE);
            input.admit(slice.from(), slice.to(), scheduler, scheduler::deadLetterInDoubt);
            scheduler.run();
            return record(transaction, slice, scheduler.writeInstances(transaction));
        }

        /** Every checkpoint leaves an entry, even an empty one: its token tells a replay of this batch from another batch. */
        private Verdict record(Transaction transaction, Slice slice, TurnScheduler.Result result) {
            tracer.saw(result.outcomes());
            new UnfinishedTurns(shared.lane).add(transaction, result.unfinished(), batch.txid(), true, values);
            values.write(transaction);
            Ledger ledger = transaction.ledger();
            if (slice.from() == 0) {
                ledger.prune(batch.stream(), stage.id(), batch.retired());
            }
            Ledger.Entry entry = new Ledger.Entry(
                    batch.stream(),
                    stage.id(),
                    batch.txid(),
                    slice.from(),
                    batch.token(),
                    slice.row().onwardToken(),
                    BatchPayload.encode(result.onward(), values, input::onlyNames));
            ledger.journal(entry);
            int tuples = slice.to() - slice.from();
            Batch onward = slice.to() < input.total()
                    ? null
                    : onward(slice.from() == 0 ? List.of(entry) : entries(transaction));
            Ledger.Progress row = after(slice, 0);
            row = onward == null ? row : row.sending(onward.token());
            ledger.update(row);
            return new Committed(row, tuples, result.deadLetters(), onward);
        }

        private Ledger.Progress after(Slice slice, int unconfirmed) {
            return slice.row().at(batch.txid(), batch.token(), slice.to(), input.total(), unconfirmed);
        }

        private Verdict journalled(Transaction transaction) {
            List<Ledger.Entry> entries = entries(transaction);
            return entries.isEmpty() || entries.get(0).token() != batch.token()
                    ? new Refused()
                    : new Finished(onward(entries));
        }

        private List<Ledger.Entry> entries(Transaction transaction) {
            return transaction.ledger().journal(batch.stream(), stage.id(), batch.txid());
        }

        /** With nothing of its own in the batch, the stage passes its instances on as they came, and journals none. */
        private Batch onward(List<Ledger.Entry> entries) {
            ByteBuffer joined = ByteBuffer.allocate(
                    entries.stream().mapToInt(entry -> entry.payload().length).sum());
            entries.forEach(entry -> joined.put(entry.payload()));
            return batch.onward(entries.get(0).previousToken(), input.total() == 0 ? batch.payload() : joined.array());
        }

        private Optional<Ledger.Progress> progress(Transaction transaction) {
            return transaction.ledger().progress(batch.stream(), stage.id());
        }

        private TurnScheduler scheduler(Transaction transaction, FaultHook faultHook) {
            TurnCounter turnCounter =
                    new TurnCounter(takesWholeBatch ? sizer.current() : Integer.MAX_VALUE, instance -> {});
            // Under a weaker guarantee one write is made for good before the other, so it is too late to try again.
            return shared.scheduler(
                    transaction,
                    values,
                    turnCounter,
                    faultHook,
                    sizer.rowByRow() || !stage.isTransactional(),
                    shared.rules.getsConfinedBatches());
        }
    }
}
