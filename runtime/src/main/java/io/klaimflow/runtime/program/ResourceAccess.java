package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Expression;
import org.jspecify.annotations.Nullable;

/**
 * What one action may do to one resource: a space, a user's table under any of its names, a topic, or all fresh spaces.
 *
 * @param key the first field, where actions that differ in it cannot affect each other
 */
public record ResourceAccess(
        StepNode node,
        String resource,
        String site,
        Kind kind,
        @Nullable Expression key) {
    public enum Kind {
        READ,
        /** Removes what it finds. */
        TAKE,
        /** Adds a tuple where no action of the program looks, so that only the order of such tuples shows. */
        APPEND,
        /** Adds a tuple that a look-up may find. */
        INSERT,
        UPSERT,
        /** Sends a record to a topic, where only those with one key have an order. */
        PUBLISH;

        public boolean looks() {
            return this == READ || this == TAKE;
        }

        public boolean adds() {
            return this == APPEND || this == INSERT;
        }

        /** Whether it can alter what another action finds. */
        public boolean changes() {
            return this != READ && this != APPEND;
        }
    }
}
