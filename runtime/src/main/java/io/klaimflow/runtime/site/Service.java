package io.klaimflow.runtime.site;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Guarantee;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Something that answers requests, and whose effects no transaction of ours can undo. It is safe for many threads. */
public interface Service extends AutoCloseable {
    /**
     * How it is to be called. The limits hold for each running copy of a program.
     *
     * @param guarantee if empty, the run's
     * @param attempts the most attempts that may fail before the call does; if empty, it is tried for a day
     * @param backoff the pause after the first failed attempt; it doubles with each further one
     * @param concurrency the most calls in flight
     * @param spacing the least average time between the starts of two attempts
     */
    record Policy(
            Optional<Guarantee> guarantee, OptionalInt attempts, Duration backoff, int concurrency, Duration spacing) {
        public static final Policy DEFAULT =
                new Policy(Optional.empty(), OptionalInt.empty(), Duration.ofMillis(200), 16, Duration.ZERO);

        /** Whether the setback uses up one of a limited number of attempts. */
        public boolean counts(Setback setback) {
            return attempts.isPresent() && setback.reach() != Reach.UNPREPARED;
        }
    }

    /**
     * What every attempt of one call is given.
     *
     * @param key the same in every attempt of a call, and in no other call
     * @param isKeyed whether the service is to be asked to drop repeats by that key, which it is not under at-least-once
     */
    record Call(String key, boolean isKeyed, List<Value> request) {}

    /** How an attempt ended. Texts are for users: they hold no secret, and are valid strings of the language. */
    sealed interface Outcome {}

    /**
     * The service has answered for good.
     *
     * @param tuple within the language's limits
     * @param success if not, it is an error that nothing takes the reply
     */
    record Reply(List<Value> tuple, boolean success) implements Outcome {}

    /**
     * Another attempt may do better.
     *
     * @param pause the least time before that attempt, if the service named one
     * @param reply what the service said, if it said anything
     */
    record Setback(String cause, Reach reach, Duration pause, List<Value> reply) implements Outcome {
        public Setback(String cause, Reach reach, Duration pause) {
            this(cause, reach, pause, List.of());
        }
    }

    /**
     * The request clashes with another, which may be an earlier attempt of the same call that the service still works on.
     *
     * @param first the outcome if no earlier attempt can have reached the service
     * @param repeated the outcome otherwise
     */
    record Conflict(Outcome first, Setback repeated) implements Outcome {}

    /** The fields of an error that tell of the failed call's last reply. A body that is too large to go with it is left out. */
    static Map<String, Value> errorFields(List<Value> reply) {
        if (reply.isEmpty() || reply.size() > 2 || !(reply.get(0) instanceof Value.Num status)) {
            return Map.of();
        }
        return reply.size() == 2 && Limits.fitsInError(reply.get(1))
                ? Map.of("status", status, "body", reply.get(1))
                : Map.of("status", status);
    }

    /**
     * No attempt can do better, as with a reply that is too large.
     *
     * @param mayHaveActed whether the service may have done what was asked all the same
     */
    record Rejection(String cause, boolean mayHaveActed) implements Outcome {}

    /** How far a failed attempt got. */
    enum Reach {
        /** What the request needs first, such as a token, could not be had. It does not count as an attempt. */
        UNPREPARED,
        /** Certainly no byte of the request left this process. */
        UNSENT,
        /** The service may or may not have acted. */
        UNKNOWN,
        /** The service said that it failed. */
        ANSWERED
    }

    /** Without secrets. */
    String address();

    Policy policy();

    /** The fields of a request that carry a secret. */
    default Set<String> secretFields() {
        return Set.of();
    }

    /** The fields of a request whose values no history may hold, under any name: secrets, headers and whole URLs. */
    default Set<String> unrecordedFields() {
        return secretFields();
    }

    /** The fields of a request that go into its URL. They tend to be ids, so a history leaves them out of the request alone. */
    default Set<String> urlFields() {
        return Set.of();
    }

    /** Whether its calls are held back while all of them fail. */
    default boolean isSparedInOutages() {
        return true;
    }

    /**
     * Gets ready for calls, before any tuple moves. It has no effect on the service, and may be repeated.
     *
     * @throws io.klaimflow.runtime.error.Refusal if no call could be made
     */
    default void prepare() {}

    /**
     * Checks, without any effect, that the request can be sent.
     *
     * @throws io.klaimflow.lang.value.Failure if not
     */
    void check(List<Value> request);

    /**
     * Starts one attempt, and never a second by itself. It neither blocks nor throws, and the future completes normally
     * within the site's timeout. Equal calls give equal bodies.
     */
    CompletableFuture<Outcome> call(Call call);

    @Override
    void close();
}
