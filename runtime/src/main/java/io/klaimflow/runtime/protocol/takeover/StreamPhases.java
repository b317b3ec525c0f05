package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.runtime.error.Invariants;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;

/**
 * The only class that changes a stream's phase. Each transition is one transaction under the takeover's ticket.
 *
 * <pre>
 * CLOSED --acquire--> PREPARING --open--> OPEN --beginClosing--> CLOSING --close--> CLOSED
 *                     PREPARING --abandon--> CLOSED
 * </pre>
 */
record StreamPhases(Ticket ticket) {
    /** Gives the lane's stream to the plan, in a new epoch. If the plan has it already, nothing changes. */
    Ledger.Stream acquire(Deployment deployment, Flow flow, int lane, String idIfNew) {
        Ledger.Stream unused = new Ledger.Stream(
                idIfNew, deployment.plan().program(), flow.id(), lane, "", 0, Ledger.Phase.CLOSED, 0, 0, 0, 0, 0);
        return ticket.write(deployment.store(flow.source()), transaction -> {
            Ledger.Stream stream = transaction.ledger().createStream(unused);
            if (stream.phase() != Ledger.Phase.CLOSED) {
                Invariants.check(
                        stream.plan().equals(deployment.id()) && stream.phase() != Ledger.Phase.CLOSING,
                        "other plans' streams are closed before a plan acquires any");
                return stream;
            }
            Ledger.Stream acquired = stream.heldBy(deployment.id(), stream.epoch() + 1, Ledger.Phase.PREPARING);
            transaction.ledger().update(acquired);
            return acquired;
        });
    }

    /** Call it once every stage has its progress row. */
    void open(Store store, Ledger.Stream stream) {
        move(store, stream, Ledger.Phase.PREPARING, Ledger.Phase.OPEN);
    }

    void abandon(Store store, Ledger.Stream stream) {
        move(store, stream, Ledger.Phase.PREPARING, Ledger.Phase.CLOSED);
    }

    /** From its commit on, no run takes new work into the stream. */
    Ledger.Stream beginClosing(Store store, Ledger.Stream stream) {
        return move(store, stream, Ledger.Phase.OPEN, Ledger.Phase.CLOSING);
    }

    void close(Store store, Ledger.Stream stream) {
        move(store, stream, Ledger.Phase.CLOSING, Ledger.Phase.CLOSED);
    }

    private Ledger.Stream move(Store store, Ledger.Stream seen, Ledger.Phase from, Ledger.Phase to) {
        return ticket.write(store, transaction -> {
            Ledger.Stream row = transaction.ledger().stream(seen.id()).orElseThrow();
            Invariants.check(
                    row.epoch() == seen.epoch() && row.phase() == from,
                    "only the ticket's holder changes a stream's epoch or phase");
            Invariants.check(
                    to == Ledger.Phase.CLOSING || row.txid() == row.retired(),
                    "only an open or closing stream has batches in flight");
            Ledger.Stream moved = row.heldBy(row.plan(), row.epoch(), to);
            transaction.ledger().update(moved);
            return moved;
        });
    }
}
