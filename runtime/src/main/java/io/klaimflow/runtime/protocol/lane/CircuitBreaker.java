package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Spares a service whose calls all fail, as one running copy sees it. After a few failures in a row, calls that have failed go out
 * only as probes: one at a time, with growing gaps. Untried calls go on freely until a few of them have failed too, so requests that
 * can never succeed do not hold up new ones. Any answer ends all of this. It is safe for many threads.
 */
public final class CircuitBreaker {
    private static final int FAILURES_IN_A_ROW = 5;
    private static final long MAX_GAP_MILLIS = 5000;

    /** Fewer failures than open the breaker show a service to be down too, if no answer follows for this long. */
    private static final long DOWN_MILLIS = 5000;

    /**
     * Probes take turns among these. The first finds a service that only fails first attempts, the second finds good requests behind
     * a run of bad ones, and the third gives every call its turn.
     */
    private static final List<Calls.Pick> PROBES =
            List.of(Calls.Pick.NEWEST_FAILED, Calls.Pick.NEWEST_UNTRIED, Calls.Pick.OLDEST);

    private final String program;
    private final String locality;
    private final Service service;
    private final Environment environment;

    /** These three count from the last answer. */
    private long failures;

    private long firstFailures;
    private long failedProbes;

    private volatile boolean hasCalls;
    private boolean isProbing;
    private long probeAtMillis;
    private long changedAtElapsedMillis;
    private String cause = "";

    CircuitBreaker(Lane lane, Environment environment) {
        this.program = lane.deployment().plan().program();
        this.locality = Objects.requireNonNull(lane.flow().locality());
        this.service = lane.deployment().endpoints().service(locality);
        this.environment = environment;
        this.changedAtElapsedMillis = environment.elapsedMillis();
    }

    public synchronized void answered() {
        failures = 0;
        firstFailures = 0;
        failedProbes = 0;
        probeAtMillis = 0;
        changedAtElapsedMillis = environment.elapsedMillis();
    }

    /** @param isFirst whether the call had never failed before */
    public synchronized void failed(Service.Setback setback, boolean isFirst, boolean isProbe) {
        if (failures++ == 0) {
            changedAtElapsedMillis = environment.elapsedMillis();
        }
        firstFailures += isFirst ? 1 : 0;
        cause = setback.cause();
        hasCalls = true;
        // Whoever limits the attempts wants to hear of a failure soon, so those probes leave no gaps.
        if (isProbe && ++failedProbes >= PROBES.size() && !service.policy().counts(setback)) {
            double gap = Math.max(1, service.policy().backoff().toMillis())
                    * Math.pow(2, (double) (failedProbes - PROBES.size()));
            probeAtMillis = environment.nowMillis() + (long) Math.min(gap, MAX_GAP_MILLIS);
        }
    }

    /** The service's name and its last failure, if it has calls and only fails. */
    public synchronized Optional<Map.Entry<String, String>> outage() {
        boolean isDown = failures >= FAILURES_IN_A_ROW
                || (failures > 0 && environment.elapsedMillis() - changedAtElapsedMillis >= DOWN_MILLIS);
        return hasCalls && isDown ? Optional.of(Map.entry(locality, cause)) : Optional.empty();
    }

    public synchronized void setProbing(boolean inFlight) {
        isProbing = inFlight;
    }

    /** The calls that may start. A probe comes alone. */
    public record Admitted(List<Calls.Row> rows, boolean isProbe) {}

    /** Picks among the calls that are due, in a write. */
    public Admitted admit(Transaction transaction, Limit limit) {
        Calls calls = transaction.calls();
        long now = transaction.nowMillis();
        Hold hold = hold();
        if (!hold.failed()) {
            return new Admitted(calls.due(program, locality, now, limit), false);
        }
        List<Calls.Row> untried =
                hold.untried() ? List.of() : calls.due(program, locality, now, Calls.Pick.OLDEST_UNTRIED, limit);
        if (!untried.isEmpty() || hold.millisUntilProbe() > 0) {
            return new Admitted(untried, false);
        }
        if (hold.untried() && calls.nextUntried(program, locality).isEmpty()) {
            forgetFirstFailures();
        }
        Limit one = new Limit(1, limit.bytes());
        List<Calls.Row> probe = calls.due(program, locality, now, hold.pick(), one);
        return new Admitted(probe.isEmpty() ? calls.due(program, locality, now, one) : probe, true);
    }

    /** Every call has had its try. They may all be bad requests, which says nothing about those still to come. */
    private synchronized void forgetFirstFailures() {
        firstFailures = 0;
    }

    /** When the next call may start or must be taken back, by the store's clock. It is empty if the service has no calls. */
    public OptionalLong nextDue(Transaction transaction) {
        OptionalLong next = transaction.calls().nextDue(program, locality);
        hasCalls = next.isPresent();
        Hold hold = hold();
        if (next.isEmpty() || next.getAsLong() == Calls.ALERTED_MILLIS || hold.millisUntilProbe() == 0) {
            return next;
        }
        long probe = Math.max(next.getAsLong(), transaction.nowMillis() + hold.millisUntilProbe());
        return OptionalLong.of(
                hold.untried()
                        ? probe
                        : Math.min(
                                probe,
                                transaction
                                        .calls()
                                        .nextUntried(program, locality)
                                        .orElse(Due.NEVER)));
    }

    /**
     * Says what is wrong, if the service has calls, has answered none for that long, and nothing suggests that one will fare better.
     *
     * @param least is counted from this copy's start at the earliest
     */
    public Optional<String> failingFor(Duration least, Transaction transaction) {
        Calls calls = transaction.calls();
        boolean isAllHeld;
        boolean onlyProbes;
        String lastCause;
        synchronized (this) {
            if (environment.elapsedMillis() - changedAtElapsedMillis < least.toMillis()) {
                return Optional.empty();
            }
            isAllHeld = holds(firstFailures);
            onlyProbes = failedProbes > 0;
            lastCause = failures == 0 ? "" : " (" + cause + ")";
        }
        boolean mayFareBetter = !isAllHeld
                && (calls.nextUntried(program, locality).isPresent()
                        || (!onlyProbes && calls.anyLeased(program, transaction.nowMillis())));
        return mayFareBetter || calls.nextDue(program, locality).isEmpty()
                ? Optional.empty()
                : Optional.of(locality + lastCause);
    }

    /** Which calls are held back now. */
    private record Hold(boolean failed, boolean untried, long millisUntilProbe, Calls.Pick pick) {}

    private synchronized Hold hold() {
        long now = environment.nowMillis();
        // The upper bound matters only if the clock was set back.
        probeAtMillis = Math.min(probeAtMillis, now + MAX_GAP_MILLIS);
        long millis = isProbing ? MAX_GAP_MILLIS : Math.max(0, probeAtMillis - now);
        return new Hold(holds(failures), holds(firstFailures), holds(failures) ? millis : 0, PROBES.get((int)
                (failedProbes % PROBES.size())));
    }

    private boolean holds(long inARow) {
        return inARow >= FAILURES_IN_A_ROW && service.isSparedInOutages();
    }
}
