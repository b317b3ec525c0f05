package io.klaimflow.runtime.protocol.batch;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.instance.BatchPayload;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.interpreter.TurnCounter;
import io.klaimflow.runtime.interpreter.TurnScheduler;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.PauseGate;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.source.BatchSources;
import io.klaimflow.runtime.protocol.source.LaneSources;
import io.klaimflow.runtime.protocol.source.UnfinishedTurns;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.protocol.trace.Tracer;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.BatchTooLarge;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The first stage of a flow. Taking tuples, running its actions, numbering the batch and journalling it are one transaction. */
public final class SourceStage {
    /** A batch that the last stage has finished. */
    record Finished(long txid, long token) {}

    sealed interface Outcome {}

    /** Nothing was there to take. */
    record Idle() implements Outcome {}

    /** No turn was taken, but other lanes have been left work. */
    record Distributed() implements Outcome {}

    /**
     * @param turns how many it began or went on with
     * @param taken how many of those are of tuples or instances that no earlier batch had taken
     * @param light whether twice as many would have fitted
     */
    record Made(Batch batch, int turns, int taken, int deadLetters, boolean light) implements Outcome {}

    /** An earlier run, an earlier attempt or another copy of the program had made the batch. */
    record Replayed(Batch batch) implements Outcome {}

    private final StageContext stage;
    private final Lane lane;
    private final Environment environment;
    private final Observer observer;
    private final UnfinishedTurns unfinished;
    final BatchSizer sizer;
    private final Tracer tracer;
    private final PauseGate gate;

    /** Made when first needed, since a former plan's topic need not be configured any more. */
    private @Nullable LaneSources sources;

    SourceStage(Lane lane, RunContext context) {
        this.stage = new StageContext(lane, 0, context);
        this.lane = lane;
        this.environment = context.environment();
        this.observer = context.observer();
        this.unfinished = new UnfinishedTurns(lane);
        this.sizer = new BatchSizer(context.batch());
        this.tracer = context.tracer(lane, 0);
        this.gate = new PauseGate(lane, context.supervisor());
    }

    private LaneSources sources() {
        sources = sources == null ? new LaneSources(lane, environment, observer::notice) : sources;
        return sources;
    }

    boolean isSeldomDue() {
        return sources().isSeldomDue();
    }

    /** When {@link #advance} will have something to do. It takes no lock. */
    long dueMillis(long sentTxid) {
        return stage.store.read(transaction -> {
            Ledger.Stream stream = lane.readOpen(transaction);
            if (stream.txid() > Math.max(sentTxid, stream.retired())) {
                return Due.NOW;
            }
            return awaitsReturn(stream)
                    ? Due.NEVER
                    : gate.delay(transaction, sources().dueMillis(transaction));
        });
    }

    /** A cheaper {@link #dueMillis}, for an idle lane. It overlooks what another copy has left in flight, and a takeover. */
    long newWorkDueMillis() {
        return stage.store.read(transaction -> gate.delay(transaction, sources().newWorkDueMillis(transaction)));
    }

    /** What a batch of a circular flow leaves unfinished comes before anything new. */
    private boolean awaitsReturn(Ledger.Stream stream) {
        return lane.flow().circular() && stream.txid() > stream.retired();
    }

    /** Retires what is finished, and gives the batch after {@code sentTxid}: from the journal if it is there, else a new one. */
    Outcome advance(long sentTxid, @Nullable Finished finished) {
        return write(() -> sources().prepare(sizer.current()), (transaction, values) -> {
            Ledger.Stream stream = lane.readOpen(transaction);
            if (finished != null) {
                stream = lane.retire(transaction, stream, finished.txid(), finished.token(), values);
            }
            long next = Math.max(sentTxid, stream.retired()) + 1;
            if (next <= stream.txid()) {
                return new Replayed(lane.replay(transaction, stream, next));
            }
            if (awaitsReturn(stream) || !gate.isOpen(transaction)) {
                return new Idle();
            }
            boolean hasUnfinished = unfinished.any(transaction);
            return make(transaction, values, stream, hasUnfinished, sources().next(transaction, hasUnfinished));
        });
    }

    /** Records that the last stage has finished the batch. */
    void retire(Batch batch) {
        write(() -> {}, (transaction, values) -> {
            lane.retire(transaction, lane.read(transaction), batch.txid(), batch.token(), values);
            return new Idle();
        });
    }

    /** Makes a batch of unfinished turns alone, which a stream may still do while it is closing. */
    Outcome continueTurns() {
        return write(() -> {}, (transaction, values) -> {
            Ledger.Stream stream = lane.read(transaction);
            return stream.epoch() != lane.epoch() || awaitsReturn(stream)
                    ? new Idle()
                    : make(transaction, values, stream, true, new BatchSources(List.of(), false));
        });
    }

    /**
     * Makes a batch of instances inside another's transaction, which has checked that the program is not paused. It gives nothing,
     * and leaves them alone, if the lane is at other work. The outcome is to be {@link #report}ed after the commit.
     */
    Optional<Outcome> resume(Transaction transaction, List<StoredInstance> instances) {
        return transaction
                .ledger()
                .streamIfFree(lane.stream())
                .filter(stream -> stream.epoch() == lane.epoch()
                        && stream.phase() == Ledger.Phase.OPEN
                        && !unfinished.any(transaction))
                .map(stream -> {
                    SharedValues values =
                            SharedValues.of(transaction, lane.deployment().values());
                    Outcome made = make(transaction, values, stream, false, BatchSources.ofReplies(instances));
                    values.write(transaction);
                    return made;
                });
    }

    private Outcome write(Runnable before, BiFunction<Transaction, SharedValues, Outcome> work) {
        while (true) {
            before.run();
            try {
                Outcome outcome = stage.context
                        .commits()
                        .write(
                                lane,
                                transaction -> {
                                    SharedValues values = SharedValues.of(
                                            transaction, lane.deployment().values());
                                    Outcome made = work.apply(transaction, values);
                                    values.write(transaction);
                                    return made;
                                },
                                Made.class::isInstance);
                report(outcome);
                return outcome;
            } catch (BatchTooLarge failure) {
                sizer.failed(failure);
            } catch (StoreException.Overload overload) {
                sizer.overloaded(sizer.current());
                throw overload;
            } catch (FaultInjector.InjectedFault injected) {
                tracer.failed(injected);
                injected.crashIfAsked();
            }
        }
    }

    private Outcome make(
            Transaction transaction,
            SharedValues values,
            Ledger.Stream stream,
            boolean hasUnfinished,
            BatchSources fresh) {
        long txid = stream.txid() + 1;
        long stalled = lane.flow().circular() ? unfinished.stalledIn(transaction, stream.txid()) : 0;
        if (stalled > 0) {
            // Instances that cannot move would only be carried round and round.
            sizer.limitTo(2 * (stream.done() - stalled));
        }
        FaultInjector.Pass faults = stage.context.faults().pass();
        TurnCounter turnCounter = new TurnCounter(sizer.current(), tracer.beginSource(stream));
        TurnScheduler scheduler =
                stage.scheduler(transaction, values, turnCounter, faults, sizer.rowByRow(), fresh.confined());
        fresh.begin(transaction, turnCounter.room());
        // Resumed instances have no order among them, so a long turn lets the others go first every other time.
        boolean freshFirst = !hasUnfinished
                || (lane.flow().kind() == Flow.Kind.RESUME && txid % 2 == 1 && !unfinished.haveComeRound(transaction));
        int taken = freshFirst ? fresh.fill(transaction, scheduler, txid) : 0;
        Set<String> stored = hasUnfinished ? unfinished.resume(transaction, scheduler, values) : Set.of();
        taken += freshFirst ? 0 : fresh.fill(transaction, scheduler, txid);
        if (turnCounter.count() == 0) {
            return fresh.haveDistributed() ? new Distributed() : new Idle();
        }
        scheduler.writeEffects();
        faults.zone();
        TurnScheduler.Result result = scheduler.writeInstances(transaction);
        tracer.saw(result.outcomes());
        unfinished.add(transaction, result.unfinished(), txid, false, values);
        // A loop that comes round again and again must not carry its list each time.
        byte[] payload =
                BatchPayload.encode(result.onward(), values, hash -> lane.flow().circular() && stored.contains(hash));
        BatchPayload.retain(payload, values);
        if (scheduler.wasBlocked()) {
            sizer.limitTo(turnCounter.count());
        }
        return new Made(
                number(transaction, stream, turnCounter.count(), payload),
                turnCounter.count(),
                taken,
                result.deadLetters(),
                scheduler.isLight());
    }

    private Batch number(Transaction transaction, Ledger.Stream stream, int turns, byte[] payload) {
        long token = environment.token();
        Ledger.Stream numbered = stream.next(token, turns);
        long txid = numbered.txid();
        if (lane.flow().stages().size() == 1) {
            numbered = numbered.retiredAt(txid, token);
        } else {
            transaction
                    .ledger()
                    .journal(new Ledger.Entry(stream.id(), stage.stage.id(), txid, 0, token, stream.token(), payload));
        }
        transaction.ledger().update(numbered);
        return new Batch(stream.id(), txid, token, stream.token(), stream.retired(), payload);
    }

    void traceReplay(Batch batch) {
        tracer.replayed(
                batch,
                BatchPayload.decode(batch.payload(), lane.deployment().texts(), lane.valuesOfBatches())
                        .instances(),
                lane.source().read(lane::read));
    }

    void report(Outcome outcome) {
        if (outcome instanceof Made made) {
            sizer.passed(made.light());
            tracer.sourceDone(made.turns());
            stage.committed(made.taken(), made.deadLetters());
        } else if (outcome instanceof Replayed replayed) {
            traceReplay(replayed.batch());
        } else if (outcome instanceof Distributed) {
            stage.context.supervisor().signalWork();
        }
    }
}
