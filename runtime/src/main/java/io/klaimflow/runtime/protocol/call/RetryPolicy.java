package io.klaimflow.runtime.protocol.call;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.CallHistory;
import io.klaimflow.runtime.model.Cancellation;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.site.HttpStatuses;
import io.klaimflow.runtime.site.Service;
import io.klaimflow.runtime.store.Calls;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** What becomes of a call after an attempt. */
record RetryPolicy(String service, Service.Policy policy, Guarantee guarantee) {
    private static final long MAX_BACKOFF_MILLIS = 60_000;
    private static final Duration LONGEST_PAUSE = Duration.ofDays(365);
    private static final Duration PATIENCE = Duration.ofHours(24);

    sealed interface Verdict {}

    record Again(long pauseMillis, CallHistory history) implements Verdict {}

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

    /** What the outcome is for a call with this history. It is never a conflict. */
    static Service.Outcome settle(Service.Outcome outcome, CallHistory earlier) {
        if (outcome instanceof Service.Conflict conflict) {
            return earlier.mayHaveReached() ? conflict.repeated() : conflict.first();
        }
        return outcome;
    }

    /**
     * Judges an attempt.
     *
     * @param outcome as {@link #settle} gave it
     * @param nowMillis by the store's clock
     * @param chance any random number
     */
    Verdict judge(Service.Outcome outcome, CallHistory earlier, long nowMillis, long chance) {
        if (outcome instanceof Service.Reply reply) {
            return new Over(
                    once() && !reply.success() && HttpStatuses.leavesDoubt(reply.tuple())
                            ? doubt("status " + Json.write(reply.tuple().get(0)))
                            : new InstanceState.Replied(reply.tuple(), reply.success()));
        }
        if (outcome instanceof Service.Rejection rejection) {
            return failed(
                    service + " failed: " + rejection.cause(),
                    List.of(),
                    earlier.mayHaveActed() || rejection.mayHaveActed());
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
        long sinceMillis = earlier.failingSinceMillis().orElse(nowMillis);
        CallHistory history = new CallHistory(
                earlier.failures() + (setback.reach() == Service.Reach.UNPREPARED ? 0 : 1),
                earlier.mayHaveActed() || setback.reach() == Service.Reach.UNKNOWN,
                earlier.wasAnswered() || setback.reach() == Service.Reach.ANSWERED,
                OptionalLong.of(sinceMillis));
        if (policy.counts(setback) && history.failures() >= policy.attempts().getAsInt()) {
            String times = history.failures() == 1 ? "" : " " + history.failures() + " times, the last with";
            return failed(
                    service + " failed" + times + ": " + setback.cause(), setback.reply(), history.mayHaveActed());
        }
        if (!policy.counts(setback) && nowMillis - sinceMillis >= PATIENCE.toMillis()) {
            return failed(
                    service + " failed for " + PATIENCE.toHours() + " hours, last with: " + setback.cause(),
                    setback.reply(),
                    history.mayHaveActed());
        }
        return new Again(pauseMillis(earlier.failures(), setback.pause(), chance), history);
    }

    private long pauseMillis(int earlierFailures, Duration askedFor, long chance) {
        long first = policy.backoff().toMillis();
        long backoff = (long) Math.min(
                first * Math.pow(2, Math.min(earlierFailures, 30)), (double) Math.max(first, MAX_BACKOFF_MILLIS));
        Duration asked = askedFor.compareTo(LONGEST_PAUSE) > 0 ? LONGEST_PAUSE : askedFor;
        // The jitter comes on top of what was asked, or all calls that were told the same would come back together.
        return Math.max(asked.toMillis() + 1, backoff / 2) + Math.floorMod(chance, backoff / 2 + 1);
    }

    private static Verdict failed(String cause, List<Value> reply, boolean mayHaveActed) {
        Map<String, Value> details = new HashMap<>(Service.errorFields(reply));
        if (mayHaveActed) {
            details.put(Cancellation.IN_DOUBT, Value.Bool.of(true));
        }
        return new Over(new InstanceState.Failed(cause, false, details));
    }
}
