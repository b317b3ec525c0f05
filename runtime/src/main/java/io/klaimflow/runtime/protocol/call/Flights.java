package io.klaimflow.runtime.protocol.call;

import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.lane.CircuitBreaker;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.site.Service;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;

/** The attempts that one dispatcher has sent, and not yet recorded. */
final class Flights {
    /** Short, so that a crashed run's calls are soon taken up; a live run renews it. */
    static final long LEASE_MILLIS = 5000;

    static final long RENEW_MILLIS = 1000;
    private static final long MAX_GATHER_MILLIS = 50;

    private final Lane lane;
    private final RunContext context;
    private final Service service;
    private final CircuitBreaker breaker;
    private final List<Flight> all = new ArrayList<>();
    private long renewedAtMillis;
    private volatile boolean hasNews;

    Flights(Lane lane, RunContext context, Service service) {
        this.lane = lane;
        this.context = context;
        this.service = service;
        this.breaker = context.breaker(lane);
    }

    List<Flight> all() {
        return all;
    }

    /** Whether one has ended since {@link #ended} was asked. Any thread may ask. */
    boolean hasNews() {
        return hasNews;
    }

    List<Flight> ended() {
        hasNews = false;
        return all.stream().filter(flight -> flight.ending != null).toList();
    }

    boolean needRenewal(long nowMillis) {
        return !all.isEmpty() && nowMillis - renewedAtMillis >= RENEW_MILLIS;
    }

    /** Says that no lease in flight is older than that. */
    void renewedAt(long millis) {
        renewedAtMillis = millis;
    }

    /**
     * Until when the ended ones should wait for others. If the service answers sooner than the store commits, then one commit
     * for all is quicker than two in turn.
     */
    long gatherUntil(List<Flight> ended, long exchangeMillis) {
        long patience = Math.min(exchangeMillis + 1, MAX_GATHER_MILLIS);
        long until = Due.NOW;
        if (exchangeMillis > 0
                && ended.stream().anyMatch(flight -> flight.requireEnding().millis() <= patience)) {
            for (Flight flight : all) {
                until = flight.ending == null ? Math.max(until, flight.sentAtMillis + patience) : until;
            }
        }
        return until;
    }

    /** Failures are told first, so that one answer among the attempts that ended together counts. */
    void tellBreaker(List<Flight> ended) {
        boolean anyAnswered = false;
        for (Flight flight : ended) {
            Service.Outcome outcome = flight.requireEnding().outcome();
            if (!flight.isCounted && outcome instanceof Service.Setback setback) {
                breaker.failed(setback, !flight.row.history().hasFailed(), flight.isProbe);
            }
            anyAnswered |= !flight.isCounted && !(outcome instanceof Service.Setback);
            flight.isCounted = true;
        }
        if (anyAnswered) {
            breaker.answered();
        }
        breaker.setProbing(all.stream().anyMatch(flight -> flight.isProbe && !flight.isCounted));
    }

    void remove(List<Flight> ended) {
        all.removeAll(new HashSet<>(ended));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both of its endings are handled here.
    void send(Flight flight) {
        all.add(flight);
        Stage stage = lane.flow().source();
        Service.Call call = new Service.Call(
                Objects.requireNonNull(flight.state.key()),
                stage.guarantee() != Guarantee.AT_LEAST_ONCE,
                flight.state.request());
        flight.sentAtMillis = context.environment().elapsedMillis();
        long sentNanos = System.nanoTime();
        service.call(call)
                .thenApply(outcome -> RetryPolicy.settle(outcome, flight.row.history()))
                .whenComplete((outcome, fatal) -> {
                    context.recorder().called(stage, System.nanoTime() - sentNanos);
                    context.recorder()
                            .count(stage, outcome instanceof Service.Reply ? Meters.TUPLES : Meters.FAILURES, 1);
                    if (fatal != null) {
                        context.supervisor()
                                .abort(
                                        fatal instanceof CompletionException
                                                ? Objects.requireNonNullElse(fatal.getCause(), fatal)
                                                : fatal);
                    } else {
                        flight.ending =
                                new Flight.Ending(outcome, context.environment().elapsedMillis() - flight.sentAtMillis);
                    }
                    hasNews = true;
                    context.supervisor().wakeThreads();
                });
    }
}
