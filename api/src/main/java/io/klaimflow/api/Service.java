package io.klaimflow.api;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A service written in Java. For a {@code java:CLASS} site the class is public and has a public constructor without
 * parameters. A run makes one instance, calls it from as many threads as the site's {@code concurrency}, and closes it if it
 * is {@link AutoCloseable}.
 */
@FunctionalInterface
public interface Service {
    /**
     * Makes one attempt at a call. The thread is interrupted when the site's timeout has passed. The message of whatever is thrown
     * is shown and stored, so it must hold no secret.
     *
     * @param key the same in every attempt of a call, also after a crash, and in no other call. The call takes effect once only
     *     if the service remembers the key with the effect. It is null under {@code at-least-once}.
     * @return the reply
     * @throws Retry if this attempt failed and a later one may succeed
     * @throws Fail if no attempt can succeed
     * @throws Exception any other is retried too, but leaves it unknown whether the service acted
     */
    Tuple call(Tuple request, @Nullable String key) throws Exception;

    /** Asks for another attempt, if the site has any left. */
    final class Retry extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final Duration pause;

        /** The next attempt comes after the site's backoff. */
        public Retry(String message) {
            this(message, Duration.ZERO);
        }

        /** The next attempt comes no sooner than after this pause. */
        public Retry(String message, Duration pause) {
            super(message);
            this.pause = Objects.requireNonNull(pause);
        }

        public Duration pause() {
            return pause;
        }
    }

    /** Ends the call with an error of the instance, which {@code try} can catch. */
    final class Fail extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Fail(String message) {
            super(message);
        }
    }
}
