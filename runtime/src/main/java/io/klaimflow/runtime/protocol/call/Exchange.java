package io.klaimflow.runtime.protocol.call;

import io.klaimflow.runtime.history.HistoryRows;
import io.klaimflow.runtime.instance.SecretMask;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.lane.CircuitBreaker;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.PauseGate;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * One try at a dispatcher's transaction, which records the attempts that have ended and leases the next ones. A call that is
 * over goes on in that same transaction if the {@link Resumer} can, and else goes to the ready queue.
 */
final class Exchange {
    private static final Limit RECALLS = new Limit(1000, TransactionBudget.READ_BYTES);

    /**
     * What all exchanges of one service share.
     *
     * @param mayBeAlerted whether any call can be under a guard
     */
    record Setup(
            Lane lane, RunContext context, Service service, RetryPolicy rules, PauseGate gate, boolean mayBeAlerted) {}

    private final Setup setup;
    private final String program;
    private final Environment environment;
    private final RetryPolicy rules;
    private final Flights flights;
    private final Resumer resumer;
    private final List<StoredInstance> over = new ArrayList<>();

    final List<Flight> leased = new ArrayList<>();

    /** The setbacks after which calls are tried again. */
    final List<Service.Setback> retried = new ArrayList<>();

    /** When all leases in flight were made or renewed, if this has seen to that. */
    OptionalLong renewedAtMillis = OptionalLong.empty();

    /** See {@link CallDispatcher}. */
    boolean hasKeptUp;

    Optional<Runnable> afterResume = Optional.empty();
    OptionalLong resumedAtMillis = OptionalLong.empty();

    /** While this holds, a failure may be an instance's doing. */
    boolean isResuming;

    Exchange(Setup setup, Flights flights, Resumer resumer, boolean hasKeptUp) {
        this.setup = setup;
        this.program = setup.lane().deployment().plan().program();
        this.environment = setup.context().environment();
        this.rules = setup.rules();
        this.flights = flights;
        this.resumer = resumer;
        this.hasKeptUp = hasKeptUp;
    }

    /** @param room how many calls it may lease */
    void commit(List<Flight> ended, int room) {
        setup.context()
                .commits()
                .write(
                        setup.lane(),
                        transaction -> {
                            write(transaction, ended, room);
                            return !leased.isEmpty() || !ended.isEmpty();
                        },
                        matters -> matters);
    }

    private void write(Transaction transaction, List<Flight> ended, int room) {
        // The stream's row is locked first, so a run whose plan is no longer in force starts no call.
        boolean starts =
                room > 0 && setup.lane().isOpen(transaction) && setup.gate().isOpen(transaction);
        Calls calls = transaction.calls();
        // Leases go by the store's clock, since other copies judge them.
        long now = transaction.nowMillis();
        Flight.byLease(ended).forEach((lease, some) -> record(transaction, lease, some, now));
        if (setup.mayBeAlerted()) {
            if (starts && !hasKeptUp) {
                calls.alertAll(program, rules.service(), now);
            }
            recall(
                    calls,
                    calls.due(program, rules.service(), Calls.ALERTED_MILLIS, RECALLS).stream()
                            .filter(Calls.Row::isAlerted)
                            .toList());
        }
        if (starts && !over.isEmpty() && !resumer.equals(Resumer.NONE)) {
            resume(transaction);
        }
        // Asked only now: after a long wait or a slow instance, its own calls would look abandoned.
        long leasedUntil = transaction.nowMillis() + Flights.LEASE_MILLIS;
        renew(calls, ended.size(), leasedUntil);
        if (starts) {
            CircuitBreaker.Admitted admitted = setup.context()
                    .breaker(setup.lane())
                    .admit(transaction, new Limit(room, TransactionBudget.READ_BYTES));
            // The instances' last writes have mostly gone with that query.
            transaction.flush();
            isResuming = false;
            lease(calls, admitted, leasedUntil);
        }
        if (!over.isEmpty()) {
            transaction.ready().add(program, over);
        }
        hasKeptUp =
                setup.mayBeAlerted() && (starts || (hasKeptUp && setup.gate().isOpen(transaction)));
    }

    private void record(Transaction transaction, long lease, List<Flight> ended, long now) {
        Map<Long, StoredInstance> finished = new LinkedHashMap<>();
        for (Flight flight : ended) {
            Service.Outcome outcome = flight.requireEnding().outcome();
            RetryPolicy.Verdict verdict = rules.judge(outcome, flight.row.history(), now, environment.token());
            if (verdict instanceof RetryPolicy.Again again) {
                postpone(transaction, flight, (Service.Setback) outcome, again, now);
            } else {
                finished.put(
                        flight.row.id(),
                        flight.row.instance().with(flight.state.ended(((RetryPolicy.Over) verdict).ending())));
            }
        }
        finished.keySet().retainAll(new HashSet<>(transaction.calls().remove(List.copyOf(finished.keySet()), lease)));
        over.addAll(finished.values());
    }

    private void postpone(
            Transaction transaction, Flight flight, Service.Setback setback, RetryPolicy.Again again, long now) {
        String cause = new SecretMask(
                        setup.service().unrecordedFields(),
                        Map.of("", flight.state.request().get(0)))
                .text(setback.cause());
        if (transaction
                        .calls()
                        .postpone(flight.row.id(), flight.lease, now + again.pauseMillis(), again.history(), cause)
                && setup.lane().deployment().history().isOn()) {
            HistoryRows.attemptFailed(
                    transaction,
                    program,
                    flight.row.instance(),
                    setback.reach() == Service.Reach.UNPREPARED
                            ? 0
                            : again.history().failures(),
                    cause,
                    environment.nowMillis());
        }
        retried.add(setback);
    }

    private void recall(Calls calls, List<Calls.Row> rows) {
        if (!rows.isEmpty()) {
            long lease = environment.token();
            List<Long> ids = rows.stream().map(Calls.Row::id).toList();
            calls.lease(ids, lease, Calls.State.DUE, Calls.ALERTED_MILLIS);
            calls.remove(ids, lease);
            rows.forEach(row -> over.add(row.instance()
                    .with(((InstanceState.CallState) row.instance().state())
                            .ended(new InstanceState.Recalled(row.history())))));
        }
    }

    private void resume(Transaction transaction) {
        resumedAtMillis = OptionalLong.of(environment.elapsedMillis());
        isResuming = true;
        afterResume = resumer.resume(transaction, List.copyOf(over));
        afterResume.ifPresent(unused -> over.clear());
    }

    private void renew(Calls calls, int ended, long untilMillis) {
        long elapsed = environment.elapsedMillis();
        boolean renews = flights.needRenewal(elapsed);
        if (renews) {
            Flight.byLease(flights.all()).forEach((lease, some) -> calls.renew(Flight.ids(some), lease, untilMillis));
        }
        if (renews || flights.all().size() == ended) {
            renewedAtMillis = OptionalLong.of(elapsed);
        }
    }

    private void lease(Calls calls, CircuitBreaker.Admitted admitted, long untilMillis) {
        long lease = environment.token();
        calls.lease(
                admitted.rows().stream().map(Calls.Row::id).toList(),
                lease,
                rules.once() ? Calls.State.SENT_ONCE : Calls.State.SENT,
                untilMillis);
        for (Calls.Row row : admitted.rows()) {
            Flight flight = new Flight(
                    row, lease, admitted.isProbe(), setup.context().faults().pass());
            if (rules.inDoubt(row)) {
                calls.remove(List.of(row.id()), lease);
                over.add(row.instance()
                        .with(flight.state.ended(rules.doubt("the run stopped while the call was in flight"))));
            } else if (row.isAlerted()) {
                recall(calls, List.of(row));
            } else {
                ProgramText text =
                        setup.lane().deployment().texts().get(row.instance().text());
                flight.faults.reach(text, text.at(row.instance().position()), 0);
                leased.add(flight);
            }
        }
    }
}
