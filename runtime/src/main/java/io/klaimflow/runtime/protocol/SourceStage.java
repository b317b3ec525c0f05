package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.engine.Batch;
import io.klaimflow.runtime.machine.Budget;
import io.klaimflow.runtime.machine.Intake;
import io.klaimflow.runtime.machine.Machine;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Transaction;
import org.jspecify.annotations.Nullable;

/** The first stage of a flow. Taking tuples, running its actions, numbering the batch and journalling it are one transaction. */
final class SourceStage {
    /** A batch that the last stage has finished. */
    record Finished(long txid, long token) {}

    sealed interface Outcome {}

    /** Nothing was there to take. */
    record Idle() implements Outcome {}

    record Made(Batch batch, int tuples, int deadLetters) implements Outcome {}

    /** An earlier run, an earlier attempt or another copy of the program had made the batch. */
    record Replayed(Batch batch) implements Outcome {}

    private final Station station;
    private final Lane lane;
    private final World world;
    private final Source source;
    private final Stride stride;

    /** The instances in the last attempt at a batch, as far as that is known. */
    private int taken;

    private final Tracer tracer;
    private final Gate gate;

    SourceStage(Lane lane, Context context) {
        this.station = new Station(lane, 0, context);
        this.lane = lane;
        this.world = context.world();
        this.source = Source.of(lane, world);
        this.stride = new Stride(context.batch());
        this.tracer = new Tracer(lane, 0, context);
        this.gate = new Gate(lane, context.supervisor());
    }

    /** The most tuples that the next batch can have. */
    int stride() {
        return stride.current();
    }

    boolean isSeldomDue() {
        return source.isSeldomDue();
    }

    /** When {@link #advance} will have something to do. It takes no lock. */
    long dueMillis(long sentTxid) {
        return station.store.read(transaction -> {
            Ledger.Stream stream = lane.readOpen(transaction);
            return stream.txid() > Math.max(sentTxid, stream.retired())
                    ? Source.NOW
                    : gate.delay(transaction, source.dueMillis(transaction));
        });
    }

    /** Retires what is finished, and gives the batch after {@code sentTxid}: from the journal if it is there, else a new one. */
    Outcome advance(long sentTxid, @Nullable Finished finished) {
        while (true) {
            Budget budget = stride.budget(world, true);
            source.prepare(stride.current());
            try {
                Outcome outcome = station.store.write(transaction -> advance(transaction, sentTxid, finished, budget));
                stride.passed(budget);
                report(outcome);
                return outcome;
            } catch (Budget.Overweight overweight) {
                stride.shorten(taken, budget);
            } catch (Faults.Sprung sprung) {
                tracer.failed(sprung);
                sprung.crashIfAsked();
            }
        }
    }

    private Outcome advance(Transaction transaction, long sentTxid, @Nullable Finished finished, Budget budget) {
        Ledger.Stream stream = lane.readOpen(transaction);
        if (finished != null) {
            stream = lane.retire(transaction, stream, finished.txid(), finished.token());
        }
        long next = Math.max(sentTxid, stream.retired()) + 1;
        return next <= stream.txid()
                ? new Replayed(lane.replay(transaction, stream, next))
                : make(transaction, stream, budget);
    }

    private Outcome make(Transaction transaction, Ledger.Stream stream, Budget budget) {
        if (!gate.isOpen(transaction)) {
            return new Idle();
        }
        long txid = stream.txid() + 1;
        Faults.Pass faults = station.context.faults().pass();
        taken = stride.current();
        Intake intake = new Intake(stride.current(), tracer.beginSource(stream));
        Machine machine = station.machine(transaction, budget, intake, faults);
        source.fill(transaction, machine, stride.current(), txid);
        if (intake.count() == 0) {
            return new Idle();
        }
        int tuples = intake.count();
        taken = tuples;
        machine.run();
        machine.writeEffects();
        faults.zone();
        Machine.Result result = machine.writeInstances(transaction);

        long token = world.token();
        Ledger.Stream numbered = stream.next(token, tuples);
        if (lane.flow().stages().size() == 1) {
            numbered = numbered.retiredAt(txid, token);
        } else {
            transaction
                    .ledger()
                    .journal(new Ledger.Entry(
                            stream.id(), station.stage.id(), txid, 0, token, stream.token(), result.onward()));
        }
        transaction.ledger().update(numbered);
        Batch batch = new Batch(stream.id(), txid, token, stream.token(), stream.retired(), result.onward());
        return new Made(batch, tuples, result.deadLetters());
    }

    private void report(Outcome outcome) {
        if (outcome instanceof Made made) {
            tracer.sourceDone(made.tuples());
            station.committed(made.tuples(), made.deadLetters());
        } else if (outcome instanceof Replayed replayed) {
            tracer.replayed(replayed.batch());
        }
    }
}
