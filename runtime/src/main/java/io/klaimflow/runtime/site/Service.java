package io.klaimflow.runtime.site;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Guarantee;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Something that answers requests, and whose effects no transaction of ours can undo. It is safe for many threads. */
public interface Service extends AutoCloseable {
    /**
     * How it is to be called. The limits hold for each running copy of a program.
     *
     * @param guarantee if empty, the run's
     * @param attempts the most attempts that may fail before the call does
     * @param backoff the pause after the first failed attempt; it doubles with each further one
     * @param concurrency the most calls in flight
     * @param spacing the least average time between the starts of two attempts
     */
    record Policy(Optional<Guarantee> guarantee, int attempts, Duration backoff, int concurrency, Duration spacing) {
        public static final Policy DEFAULT = new Policy(Optional.empty(), 8, Duration.ofMillis(200), 16, Duration.ZERO);
    }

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

    /** Present if an HTTP status asks for another attempt. */
    static Optional<Reach> reachOf(int status) {
        if (status != 408 && status != 409 && status != 429 && status / 100 != 5) {
            return Optional.empty();
        }
        // These two come from a gateway, which does not know what the service behind it did.
        return Optional.of(status == 502 || status == 504 ? Reach.UNKNOWN : Reach.ANSWERED);
    }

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
     * within the site's timeout. Equal arguments give equal bytes.
     *
     * @param key the same in every attempt of a call and in no other call; null under at-least-once
     */
    CompletableFuture<Outcome> call(@Nullable String key, List<Value> request);

    @Override
    void close();
}
