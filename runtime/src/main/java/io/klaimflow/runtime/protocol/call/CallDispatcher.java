package io.klaimflow.runtime.protocol.call;

import io.klaimflow.lang.code.Op;
import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.history.HistoryRows;
import io.klaimflow.runtime.instance.SecretMask;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.protocol.lane.Backoff;
import io.klaimflow.runtime.protocol.lane.CircuitBreaker;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.PauseGate;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Makes one service's calls. A call is leased in the store before it is sent, and keeps its place among those in flight until
 * its outcome is committed; so a crash repeats, or leaves in doubt, no more calls than may be in flight. One transaction
 * records the attempts that have ended and leases the next ones. A call that is over goes on in that same transaction if its {@link Resumer} can, and else goes to the ready queue.
 */
public final class CallDispatcher implements Feeder {
    /** Short, so that a crashed run's calls are soon taken up; a live run renews it. */
    private static final long LEASE_MILLIS = 5000;

    private static final long RENEW_MILLIS = 1000;
    private static final long MAX_POLL_MILLIS = 250;
    /** Replies and leases must not wait for slow instances, so after these the ready queue takes over for a while. */
    private static final long SLOW_RESUME_MILLIS = 250;

    private static final long WITHOUT_RESUMER_MILLIS = 2000;
    private static final Limit RECALLS = new Limit(1000, TransactionBudget.READ_BYTES);

    private static final class Flight {
        final Calls.Row row;
        final InstanceState.CallState state;
        final long lease;
        final boolean isProbe;
        final FaultInjector.Pass faults;
        volatile Service.@Nullable Outcome outcome;

        /** Whether the breaker knows the outcome. Recording it may take several tries. */
        boolean isCounted;

        Flight(Calls.Row row, long lease, boolean isProbe, FaultInjector.Pass faults) {
            this.row = row;
            this.state = (InstanceState.CallState) row.instance().state();
            this.lease = lease;
            this.isProbe = isProbe;
            this.faults = faults;
        }
    }

    private final Lane lane;
    private final RunContext context;
    private final Environment environment;
    private final Supervisor supervisor;
    private final String program;
    private final Service service;
    private final RetryPolicy rules;
    private final RateLimiter limiter;
    private final CircuitBreaker breaker;
    private final PauseGate gate;
    private final RetryNotices notices;
    private final boolean mayBeAlerted;
    private final Resumer resumer;
    private long resumeFromMillis = Long.MIN_VALUE;
    private final List<Flight> flights = new ArrayList<>();
    private final Backoff polls = new Backoff(MAX_POLL_MILLIS);
    private final Backoff retries = new Backoff(RENEW_MILLIS);
    private long renewedAtMillis;

    /**
     * Whether the program has not been stopped or paused since the last exchange. If it has, a cancellation may have come that
     * no watcher has seen yet, so the calls under guards have to ask before they are sent.
     */
    private boolean hasKeptUp;

    private volatile long pauseMillis;
    private volatile long seenSignals;
    private volatile boolean anyEnded;

    public CallDispatcher(Lane lane, RunContext context, Resumer resumer) {
        String locality = Objects.requireNonNull(lane.flow().locality());
        this.lane = lane;
        this.context = context;
        this.environment = context.environment();
        this.supervisor = context.supervisor();
        this.program = lane.deployment().plan().program();
        this.service = lane.deployment().endpoints().service(locality);
        this.rules =
                new RetryPolicy(locality, service.policy(), lane.flow().source().guarantee());
        this.notices = new RetryNotices(locality, supervisor.observer());
        this.limiter = new RateLimiter(service.policy().spacing());
        this.breaker = context.breaker(lane);
        this.gate = new PauseGate(lane, supervisor);
        this.mayBeAlerted = lane.deployment().texts().all().stream()
                .flatMap(text -> text.program().steps().stream())
                .anyMatch(step -> step.op() instanceof Op.Join join && join.guard() != null);
        // An alert locks calls after the locks of its lane, and a lease that ran out would leave a single attempt in
        // doubt.
        this.resumer = mayBeAlerted || rules.once() ? Resumer.NONE : resumer;
    }

    @Override
    public @Nullable Delivery next() {
        try {
            turn(!supervisor.awaitEnd(0));
            retries.reset();
            context.troubles().clear(lane.stream());
        } catch (StoreException.Outage outage) {
            context.report(lane.stream(), outage);
            supervisor.awaitEnd(retries.nextMillis());
        } catch (RuntimeException | Error fatal) {
            supervisor.abort(fatal);
        }
        return null;
    }

    @Override
    public void pause(long maxMillis) {
        supervisor.awaitSignal(seenSignals, Math.min(maxMillis, pauseMillis), () -> anyEnded);
    }

    /** Starts no more calls, and records those in flight as they end. A call that aborted the run never ends. */
    @Override
    public synchronized void finishInFlight() {
        while (!flights.isEmpty()
                && supervisor.failure().isEmpty()
                && !Thread.currentThread().isInterrupted()) {
            turn(false);
            pause(flights.isEmpty() ? 0 : RENEW_MILLIS);
        }
    }

    private synchronized void turn(boolean starting) {
        seenSignals = supervisor.signals();
        anyEnded = false;
        pauseMillis = 0;
        long now = environment.elapsedMillis();
        List<Flight> ended =
                flights.stream().filter(flight -> flight.outcome != null).toList();
        if (injectsFault(ended)) {
            return;
        }
        tellBreaker(ended);
        int slots = starting ? service.policy().concurrency() - flights.size() + ended.size() : 0;
        int room = Math.min(slots, limiter.allowance(now));
        if (ended.isEmpty() && !needsRenewal(now) && !(starting && room == 0 && anyAlerted())) {
            long due = slots == 0 ? Due.NEVER : room == 0 ? limiter.nextMillis() : nextDue();
            if (due > environment.elapsedMillis()) {
                pauseMillis = due == Due.NEVER ? polls.nextMillis() : Math.min(due - now, polls.nextMillis());
                return;
            }
        }
        try {
            if (ended.isEmpty() || now < resumeFromMillis || !exchangeAndResume(ended, room)) {
                exchange(ended, room, Resumer.NONE);
            }
        } catch (FaultInjector.InjectedFault injected) {
            injected.crashIfAsked();
        }
    }

    /** Failures are told first, so that one answer among the attempts that ended together counts. */
    private void tellBreaker(List<Flight> ended) {
        boolean anyAnswered = false;
        for (Flight flight : ended) {
            if (!flight.isCounted && flight.outcome instanceof Service.Setback setback) {
                breaker.failed(setback, !flight.row.history().hasFailed(), flight.isProbe);
            }
            anyAnswered |= !flight.isCounted && !(flight.outcome instanceof Service.Setback);
            flight.isCounted = true;
        }
        if (anyAnswered) {
            breaker.answered();
        }
        breaker.setProbing(flights.stream().anyMatch(flight -> flight.isProbe && !flight.isCounted));
    }

    /** The critical zone of a call lies between its reply and the record of it. */
    private boolean injectsFault(List<Flight> ended) {
        for (Flight flight : ended) {
            try {
                flight.faults.zone();
            } catch (FaultInjector.InjectedFault injected) {
                injected.crashIfAsked();
                flights.remove(flight);
                return true;
            }
        }
        return false;
    }

    /** In the time that {@link Environment#elapsedMillis} gives. */
    private long nextDue() {
        return lane.source().read(transaction -> {
            lane.readOpen(transaction);
            long due = gate.delay(transaction, breaker.nextDue(transaction).orElse(Due.NEVER));
            hasKeptUp = hasKeptUp && gate.isOpen(transaction);
            return due == Due.NEVER ? due : due - transaction.nowMillis() + environment.elapsedMillis();
        });
    }

    /** Taking such a call back needs no room. */
    private boolean anyAlerted() {
        return mayBeAlerted
                && lane.source()
                        .read(transaction -> transaction.calls().nextDue(program, rules.service()))
                        .equals(OptionalLong.of(Calls.ALERTED_MILLIS));
    }

    private boolean needsRenewal(long now) {
        return !flights.isEmpty() && now - renewedAtMillis >= RENEW_MILLIS;
    }

    /** What one transaction has done: it leased these, and all leases in flight date from that time or later. */
    private record Exchange(
            List<Flight> leased,
            List<Service.Setback> retried,
            long renewedAtMillis,
            boolean hasKeptUp,
            Optional<Runnable> afterResume) {}

    /** Says whether it did. What goes wrong in an instance is left for its lane to meet, once the replies are safe. */
    private boolean exchangeAndResume(List<Flight> ended, int room) {
        AtomicLong beganMillis = new AtomicLong(Long.MAX_VALUE);
        AtomicBoolean isResuming = new AtomicBoolean();
        try {
            exchange(ended, room, (transaction, instances) -> {
                beganMillis.set(environment.elapsedMillis());
                isResuming.set(true);
                Optional<Runnable> resumed = resumer.resume(transaction, instances);
                isResuming.set(false);
                return resumed;
            });
        } catch (RuntimeException failure) {
            if (!isResuming.get()) {
                throw failure;
            }
        }
        long now = environment.elapsedMillis();
        if (isResuming.get() || now - SLOW_RESUME_MILLIS > beganMillis.get()) {
            resumeFromMillis = now + WITHOUT_RESUMER_MILLIS;
        }
        return !isResuming.get();
    }

    private void exchange(List<Flight> ended, int room, Resumer through) {
        Exchange done = context.commits()
                .write(
                        lane,
                        transaction -> {
                            // The stream's row is locked first, so a run whose plan is no longer in force starts no
                            // call.
                            boolean starts = room > 0 && lane.isOpen(transaction) && gate.isOpen(transaction);
                            Calls calls = transaction.calls();
                            // Leases go by the store's clock, since other copies judge them.
                            long now = transaction.nowMillis();
                            List<StoredInstance> over = new ArrayList<>();
                            List<Service.Setback> retried = new ArrayList<>();
                            ended.stream()
                                    .collect(Collectors.groupingBy(
                                            flight -> flight.lease, LinkedHashMap::new, Collectors.toList()))
                                    .forEach((lease, some) ->
                                            retried.addAll(record(transaction, lease, some, now, over)));

                            if (mayBeAlerted && starts && !hasKeptUp) {
                                calls.alertAll(program, rules.service(), now);
                            }
                            if (mayBeAlerted) {
                                recall(
                                        calls,
                                        calls.due(program, rules.service(), Calls.ALERTED_MILLIS, RECALLS).stream()
                                                .filter(Calls.Row::isAlerted)
                                                .toList(),
                                        over);
                            }
                            Optional<Runnable> resumed = starts && !over.isEmpty()
                                    ? through.resume(transaction, List.copyOf(over))
                                    : Optional.empty();
                            resumed.ifPresent(unused -> over.clear());
                            // Asked only now: after a long wait or a slow instance, its own calls would look abandoned.
                            long leasedAt = transaction.nowMillis();
                            long elapsed = environment.elapsedMillis();
                            boolean renewing = needsRenewal(elapsed);
                            if (renewing) {
                                flights.forEach(
                                        flight -> calls.renew(flight.row.id(), flight.lease, leasedAt + LEASE_MILLIS));
                            }
                            List<Flight> next = starts ? lease(transaction, room, leasedAt, over) : List.of();
                            if (!over.isEmpty()) {
                                transaction.ready().add(program, over);
                            }
                            return new Exchange(
                                    next,
                                    retried,
                                    renewing || flights.size() == ended.size() ? elapsed : renewedAtMillis,
                                    mayBeAlerted && (starts || (hasKeptUp && gate.isOpen(transaction))),
                                    resumed);
                        },
                        exchange -> !exchange.leased().isEmpty() || !ended.isEmpty());
        List<Flight> leased = done.leased();
        renewedAtMillis = done.renewedAtMillis();
        hasKeptUp = done.hasKeptUp();
        flights.removeAll(new HashSet<>(ended));
        done.retried().forEach(setback -> notices.tell(setback, environment.elapsedMillis()));

        limiter.spend(leased.size());
        leased.forEach(this::send);
        polls.reset();
        done.afterResume().ifPresentOrElse(Runnable::run, supervisor::signalWork);
        // The exchange has seen what was due, and it may be another run's; do not spin on it.
        seenSignals = supervisor.signals();
        pauseMillis = 1;
    }

    /** Gives the setbacks after which the calls are tried again. */
    private List<Service.Setback> record(
            Transaction transaction, long lease, List<Flight> ended, long now, List<StoredInstance> over) {
        Calls calls = transaction.calls();
        List<Service.Setback> retried = new ArrayList<>();
        Map<Long, StoredInstance> finished = new LinkedHashMap<>();
        for (Flight flight : ended) {
            Service.Outcome outcome = Objects.requireNonNull(flight.outcome);
            RetryPolicy.Verdict verdict = rules.judge(outcome, flight.row.history(), now, environment.token());
            if (verdict instanceof RetryPolicy.Again again) {
                Service.Setback setback = (Service.Setback) outcome;
                String cause = new SecretMask(
                                service.unrecordedFields(),
                                Map.of("", flight.state.request().get(0)))
                        .text(setback.cause());
                if (calls.postpone(flight.row.id(), flight.lease, now + again.pauseMillis(), again.history(), cause)
                        && lane.deployment().history().isOn()) {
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
            } else {
                finished.put(
                        flight.row.id(),
                        flight.row.instance().with(flight.state.ended(((RetryPolicy.Over) verdict).ending())));
            }
        }
        finished.keySet().retainAll(new HashSet<>(calls.remove(List.copyOf(finished.keySet()), lease)));
        over.addAll(finished.values());
        return retried;
    }

    private void recall(Calls calls, List<Calls.Row> rows, List<StoredInstance> over) {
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

    private List<Flight> lease(Transaction transaction, int room, long now, List<StoredInstance> over) {
        Calls calls = transaction.calls();
        long lease = environment.token();
        CircuitBreaker.Admitted admitted = breaker.admit(transaction, new Limit(room, TransactionBudget.READ_BYTES));
        List<Calls.Row> due = admitted.rows();
        calls.lease(
                due.stream().map(Calls.Row::id).toList(),
                lease,
                rules.once() ? Calls.State.SENT_ONCE : Calls.State.SENT,
                now + LEASE_MILLIS);
        List<Flight> leased = new ArrayList<>();
        for (Calls.Row row : due) {
            Flight flight =
                    new Flight(row, lease, admitted.isProbe(), context.faults().pass());
            if (rules.inDoubt(row)) {
                calls.remove(List.of(row.id()), lease);
                over.add(row.instance()
                        .with(flight.state.ended(rules.doubt("the run stopped while the call was in flight"))));
            } else if (row.isAlerted()) {
                recall(calls, List.of(row), over);
            } else {
                ProgramText text = lane.deployment().texts().get(row.instance().text());
                flight.faults.reach(text, text.at(row.instance().position()), 0);
                leased.add(flight);
            }
        }
        return leased;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both of its endings are handled here.
    private void send(Flight flight) {
        flights.add(flight);
        Service.Call call = new Service.Call(
                Objects.requireNonNull(flight.state.key()),
                rules.guarantee() != Guarantee.AT_LEAST_ONCE,
                flight.state.request());
        long sentNanos = System.nanoTime();
        service.call(call)
                .thenApply(outcome -> RetryPolicy.settle(outcome, flight.row.history()))
                .whenComplete((outcome, fatal) -> {
                    if (fatal != null) {
                        supervisor.abort(
                                fatal instanceof CompletionException
                                        ? Objects.requireNonNullElse(fatal.getCause(), fatal)
                                        : fatal);
                    }
                    meter(outcome, System.nanoTime() - sentNanos);
                    flight.outcome = outcome;
                    anyEnded = true;
                    supervisor.wakeThreads();
                });
    }

    private void meter(Service.@Nullable Outcome outcome, long nanos) {
        context.recorder().called(lane.flow().source(), nanos);
        context.recorder()
                .count(lane.flow().source(), outcome instanceof Service.Reply ? Meters.TUPLES : Meters.FAILURES, 1);
    }
}
