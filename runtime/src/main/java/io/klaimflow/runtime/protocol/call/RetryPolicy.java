package io.klaimflow.runtime.protocol.call;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Cancellation;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.store.Calls;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What becomes of a call after an attempt. */
record RetryPolicy(String service, Service.Policy policy, Guarantee guarantee) {
    private static final long MAX_BACKOFF_MILLIS = 60_000;
    private static final Duration LONGEST_PAUSE = Duration.ofDays(365);

    sealed interface Verdict {}

    record Again(long pauseMillis) implements Verdict {}

    record Over(InstanceState.Ending ending) implements Verdict {}

    boolean once() {
        return guarantee == Guarantee.AT_MOST_ONCE;
    }

    /** Whether a call that is due has had its one chance: its lease ended with nobody knowing how the attempt did. */
    boolean inDoubt(Calls.Row row) {
        return row.state() == Calls.State.SENT_ONCE || (row.state() == Calls.State.SENT && once());
    }

    InstanceState.Ending doubt(String cause) {
        return new InstanceState.Failed(
                service + " may or may not have acted (at-most-once): " + cause, true, Map.of());
    }

    /**
     * Judges an attempt.
     *
     * @param failures of earlier attempts
     * @param mayHaveActed on one of those
     * @param chance any random number
     */
    Verdict judge(Service.Outcome outcome, int failures, boolean mayHaveActed, long chance) {
        if (outcome instanceof Service.Reply reply) {
            return new Over(new InstanceState.Replied(reply.tuple(), reply.success()));
        }
        if (outcome instanceof Service.Rejection rejection) {
            return failed(
                    service + " failed: " + rejection.cause(), List.of(), mayHaveActed || rejection.mayHaveActed());
        }
        Service.Setback setback = (Service.Setback) outcome;
        if (once() && setback.reach() == Service.Reach.UNKNOWN) {
            return new Over(doubt(setback.cause()));
        }
        if (once() && setback.reach() == Service.Reach.ANSWERED) {
            return failed(
                    service + " failed, and at-most-once allows no second attempt: " + setback.cause(),
                    setback.reply(),
                    false);
        }
        if (failures + 1 >= policy.attempts()) {
            return failed(
                    service
                            + (failures == 0 ? " failed: " : " failed " + (failures + 1) + " times, the last with: ")
                            + setback.cause(),
                    setback.reply(),
                    mayHaveActed || setback.reach() == Service.Reach.UNKNOWN);
        }
        long first = policy.backoff().toMillis();
        long backoff = (long)
                Math.min(first * Math.pow(2, Math.min(failures, 30)), (double) Math.max(first, MAX_BACKOFF_MILLIS));
        Duration asked = setback.pause().compareTo(LONGEST_PAUSE) > 0 ? LONGEST_PAUSE : setback.pause();
        // The jitter comes on top of what was asked, or all calls that were told the same would come back together.
        return new Again(Math.max(asked.toMillis() + 1, backoff / 2) + Math.floorMod(chance, backoff / 2 + 1));
    }

    private static Verdict failed(String cause, List<Value> reply, boolean mayHaveActed) {
        Map<String, Value> details = new HashMap<>(Service.errorFields(reply));
        if (mayHaveActed) {
            details.put(Cancellation.IN_DOUBT, Value.Bool.of(true));
        }
        return new Over(new InstanceState.Failed(cause, false, details));
    }
}
