package io.klaimflow.runtime.protocol.call;

import io.klaimflow.lang.code.Op;
import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.protocol.lane.Backoff;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.PauseGate;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.StoreException;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Makes one service's calls, and decides when an {@link Exchange} is due. A call is leased in the store before it is sent, and
 * keeps its place among those in flight until its outcome is committed; so a crash repeats, or leaves in doubt, no more calls
 * than may be in flight.
 */
public final class CallDispatcher implements Feeder {
    private static final long MAX_POLL_MILLIS = 250;

    /** A reply ends this pause, and would otherwise wait for a poll that can hardly find anything. */
    private static final long AFTER_LEASE_MILLIS = 20;

    /** Replies and leases must not wait for slow instances, so after these the ready queue takes over for a while. */
    private static final long SLOW_RESUME_MILLIS = 250;

    private static final long WITHOUT_RESUMER_MILLIS = 2000;

    private final Lane lane;
    private final RunContext context;
    private final Environment environment;
    private final Supervisor supervisor;
    private final Exchange.Setup setup;
    private final RateLimiter limiter;
    private final RetryNotices notices;
    private final Resumer resumer;
    private final Flights flights;
    private final Backoff polls = new Backoff(MAX_POLL_MILLIS);
    private final Backoff retries = new Backoff(Flights.RENEW_MILLIS);
    private long resumeFromMillis = Long.MIN_VALUE;

    /** How long the last exchange took. */
    private long exchangeMillis;

    /**
     * Whether the program has not been stopped or paused since the last exchange. If it has, a cancellation may have come that
     * no watcher has seen yet, so the calls under guards have to ask before they are sent.
     */
    private boolean hasKeptUp;

    private volatile long pauseMillis;
    private volatile long seenSignals;

    public CallDispatcher(Lane lane, RunContext context, Resumer resumer) {
        String locality = Objects.requireNonNull(lane.flow().locality());
        Service service = lane.deployment().endpoints().service(locality);
        this.lane = lane;
        this.context = context;
        this.environment = context.environment();
        this.supervisor = context.supervisor();
        this.setup = new Exchange.Setup(
                lane,
                context,
                service,
                new RetryPolicy(locality, service.policy(), lane.flow().source().guarantee()),
                new PauseGate(lane, supervisor),
                lane.deployment().texts().all().stream()
                        .flatMap(text -> text.program().steps().stream())
                        .anyMatch(step -> step.op() instanceof Op.Join join && join.guard() != null));
        this.notices = new RetryNotices(locality, supervisor.observer());
        this.limiter = new RateLimiter(service.policy().spacing());
        this.flights = new Flights(lane, context, service);
        // An alert locks calls after the locks of its lane, and a lease that ran out would leave a single attempt in
        // doubt.
        this.resumer = setup.mayBeAlerted() || setup.rules().once() ? Resumer.NONE : resumer;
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
        supervisor.awaitSignal(seenSignals, Math.min(maxMillis, pauseMillis), flights::hasNews);
    }

    /** Starts no more calls, and records those in flight as they end. A call that aborted the run never ends. */
    @Override
    public synchronized void finishInFlight() {
        while (!flights.all().isEmpty()
                && supervisor.failure().isEmpty()
                && !Thread.currentThread().isInterrupted()) {
            turn(false);
            pause(flights.all().isEmpty() ? 0 : Flights.RENEW_MILLIS);
        }
    }

    private synchronized void turn(boolean starting) {
        seenSignals = supervisor.signals();
        pauseMillis = 0;
        long now = environment.elapsedMillis();
        List<Flight> ended = flights.ended();
        long gatherUntil = flights.gatherUntil(ended, exchangeMillis);
        if (gatherUntil > now) {
            pauseMillis = gatherUntil - now;
            return;
        } else if (injectsFault(ended)) {
            return;
        }
        flights.tellBreaker(ended);
        int slots = starting
                ? setup.service().policy().concurrency() - flights.all().size() + ended.size()
                : 0;
        int room = Math.min(slots, limiter.allowance(now));
        if (ended.isEmpty() && !flights.needRenewal(now) && !(starting && room == 0 && anyAlerted())) {
            long due = slots == 0 ? Due.NEVER : room == 0 ? limiter.nextMillis() : nextDue();
            if (due > environment.elapsedMillis()) {
                pauseMillis = due == Due.NEVER ? polls.nextMillis() : Math.min(due - now, polls.nextMillis());
                return;
            }
        }
        try {
            Exchange done = exchange(ended, room, now < resumeFromMillis ? Resumer.NONE : resumer);
            exchangeMillis = environment.elapsedMillis() - now;
            follow(done, ended);
            // The exchange has seen what was due, and it may be another run's; do not spin on it.
            seenSignals = supervisor.signals();
            boolean awaitsOnlyReplies = !done.leased.isEmpty() && done.leased.size() < room && done.retried.isEmpty();
            pauseMillis = awaitsOnlyReplies ? AFTER_LEASE_MILLIS : 1;
        } catch (FaultInjector.InjectedFault injected) {
            injected.crashIfAsked();
        }
    }

    /** The critical zone of a call lies between its reply and the record of it. */
    private boolean injectsFault(List<Flight> ended) {
        for (Flight flight : ended) {
            try {
                flight.faults.zone();
            } catch (FaultInjector.InjectedFault injected) {
                injected.crashIfAsked();
                flights.remove(List.of(flight));
                return true;
            }
        }
        return false;
    }

    /** In the time that {@link Environment#elapsedMillis} gives. */
    private long nextDue() {
        return lane.source().read(transaction -> {
            lane.readOpen(transaction);
            long due = setup.gate()
                    .delay(
                            transaction,
                            context.breaker(lane).nextDue(transaction).orElse(Due.NEVER));
            hasKeptUp = hasKeptUp && setup.gate().isOpen(transaction);
            return due == Due.NEVER ? due : due - transaction.nowMillis() + environment.elapsedMillis();
        });
    }

    /** Taking such a call back needs no room. */
    private boolean anyAlerted() {
        return setup.mayBeAlerted()
                && lane.source()
                        .read(transaction -> transaction
                                .calls()
                                .nextDue(
                                        lane.deployment().plan().program(),
                                        setup.rules().service()))
                        .equals(OptionalLong.of(Calls.ALERTED_MILLIS));
    }

    /** What goes wrong in an instance is left for its lane to meet, once the replies are safe. */
    private Exchange exchange(List<Flight> ended, int room, Resumer through) {
        Exchange exchange = new Exchange(setup, flights, through, hasKeptUp);
        try {
            exchange.commit(ended, room);
        } catch (RuntimeException failure) {
            if (!exchange.isResuming) {
                throw failure;
            }
        }
        long now = environment.elapsedMillis();
        if (exchange.isResuming || now - exchange.resumedAtMillis.orElse(now) > SLOW_RESUME_MILLIS) {
            resumeFromMillis = now + WITHOUT_RESUMER_MILLIS;
        }
        return exchange.isResuming ? exchange(ended, room, Resumer.NONE) : exchange;
    }

    private void follow(Exchange done, List<Flight> ended) {
        done.renewedAtMillis.ifPresent(flights::renewedAt);
        hasKeptUp = done.hasKeptUp;
        flights.remove(ended);
        done.retried.forEach(setback -> notices.tell(setback, environment.elapsedMillis()));
        limiter.spend(done.leased.size());
        done.leased.forEach(flights::send);
        polls.reset();
        done.afterResume.ifPresentOrElse(Runnable::run, supervisor::signalWork);
    }
}
