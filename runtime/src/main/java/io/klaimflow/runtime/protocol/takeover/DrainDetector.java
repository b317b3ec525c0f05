package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.protocol.lane.Lane;
import io.klaimflow.runtime.protocol.lane.PauseGate;
import io.klaimflow.runtime.protocol.lane.RunContext;
import io.klaimflow.runtime.protocol.source.LaneSources;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;

/**
 * Finds out, from the stores alone, when nothing can move. Flows feed each other and cannot be looked at all at once, so it takes
 * two scans: if no stream numbered a batch between them, what the second saw of each source held for all at the same time.
 */
public final class DrainDetector {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private record Sourced(Store store, LaneSources source) {}

    private final List<Sourced> sources = new ArrayList<>();
    private final List<Lane> lanes;
    private final RunContext context;
    private final Environment environment;
    private final long lingerMillis;
    private final long startElapsedMillis;

    public DrainDetector(List<Lane> lanes, RunContext context, Duration linger) {
        this.lanes = lanes;
        this.context = context;
        this.environment = context.environment();
        this.startElapsedMillis = environment.elapsedMillis();
        this.lingerMillis = linger.toMillis();
        lanes.stream()
                .filter(lane -> lane.flow().kind() != Flow.Kind.CALLS)
                .forEach(lane ->
                        sources.add(new Sourced(lane.source(), new LaneSources(lane, environment, notice -> {}))));
    }

    public boolean isDrained() {
        return isAtRest(this::hasPendingCall);
    }

    /** Says what is wrong, if all that is left are the calls of services that have done nothing but fail for a minute. */
    public Optional<String> outage() {
        if (environment.elapsedMillis() - startElapsedMillis < PATIENCE.toMillis()) {
            return Optional.empty();
        }
        Map<Lane, String> failing = new LinkedHashMap<>();
        lanes.forEach(lane -> failure(lane).ifPresent(failure -> failing.put(lane, failure)));
        if (failing.isEmpty()
                || !isAtRest(lane -> hasPendingCall(lane) && failure(lane).isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(
                "cannot drain: for a minute, every call to " + String.join(" and ", failing.values())
                        + " has failed. The calls stay stored for the next run. A call is tried for 24 hours; to fail it sooner, set attempts under its [sites.NAME]");
    }

    private Optional<String> failure(Lane lane) {
        return lane.flow().kind() != Flow.Kind.CALLS
                ? Optional.empty()
                : lane.source().read(transaction -> context.breaker(lane)
                        .failingFor(PATIENCE, transaction)
                        .filter(failure -> new PauseGate(lane, context.supervisor()).isOpen(transaction)));
    }

    private boolean isAtRest(Predicate<Lane> isCalling) {
        Optional<List<Long>> first = scan(isCalling);
        return first.isPresent() && !overlooksWork() && first.equals(scan(isCalling));
    }

    /** When some source has work next, or {@link Due#NEVER}. */
    public long dueMillis() {
        return sources.stream()
                .mapToLong(sourced -> sourced.store().read(sourced.source()::dueMillis))
                .min()
                .orElse(Due.NEVER);
    }

    /** When a timer, a tick or a call's next attempt is due, if nothing can move before. */
    public OptionalLong restsUntilMillis() {
        Optional<List<Long>> first = scan(this::hasCallInProgress);
        long due = lanes.stream().mapToLong(this::nextCallMillis).reduce(dueMillis(), Math::min);
        return first.isPresent() && !overlooksWork() && first.equals(scan(this::hasCallInProgress))
                ? OptionalLong.of(due)
                : OptionalLong.empty();
    }

    private boolean overlooksWork() {
        return sources.stream().anyMatch(sourced -> sourced.store().read(sourced.source()::overlooksWork));
    }

    /** The txids, if there is no work and no batch in flight. */
    private Optional<List<Long>> scan(Predicate<Lane> isCalling) {
        long horizon = environment.nowMillis() + Math.min(lingerMillis, Long.MAX_VALUE / 2);
        // Calls first: one that ends moves to the ready queue, and no txid shows that.
        if (lanes.stream().anyMatch(isCalling)
                || sources.stream().anyMatch(sourced -> sourced.store().read(sourced.source()::dueMillis) <= horizon)) {
            return Optional.empty();
        }
        List<Long> txids = new ArrayList<>();
        for (Lane lane : lanes) {
            Ledger.Stream stream = lane.source().read(lane::readOpen);
            if (stream.retired() < stream.txid()) {
                return Optional.empty();
            }
            txids.add(stream.txid());
        }
        return Optional.of(txids);
    }

    private boolean hasPendingCall(Lane lane) {
        return millisUntilCall(lane).isPresent();
    }

    private boolean hasCallInProgress(Lane lane) {
        return millisUntilCall(lane).orElse(1) <= 0
                || (lane.flow().kind() == Flow.Kind.CALLS
                        && lane.source().read(transaction -> transaction
                                .calls()
                                .anyLeased(lane.deployment().plan().program(), transaction.nowMillis())));
    }

    private long nextCallMillis(Lane lane) {
        OptionalLong millis = millisUntilCall(lane);
        return millis.isPresent() ? environment.nowMillis() + millis.getAsLong() : Due.NEVER;
    }

    private OptionalLong millisUntilCall(Lane lane) {
        return lane.flow().kind() != Flow.Kind.CALLS
                ? OptionalLong.empty()
                : lane.source().read(transaction -> context.breaker(lane).nextDue(transaction).stream()
                        .map(due -> due - transaction.nowMillis())
                        .findFirst());
    }
}
