package io.klaimflow.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An instance that {@link Klaimflow#find} has found, with all the children that it has started.
 *
 * @param id for {@link Klaimflow#history}
 * @param line where it is, or where it acted last
 * @param tuple the fields of the one that started it, as a {@link Tuple} has them, with large ones cut short
 */
public record InstanceSummary(
        String id, String program, State state, int line, List<@Nullable Object> tuple, Instant started) {
    /** Of an instance with children, the first of these that one of them is in. */
    public enum State {
        /** It is a dead letter. */
        DEAD,
        /** Its call of a service is not over. */
        CALLING,
        /** It waits for a tuple or a timer. */
        WAITING,
        /** It goes on as soon as its program gets to it. */
        READY,
        /** Its tuple waits for its key. */
        HELD,
        /** Nothing is left of it but its history. */
        ENDED
    }
}
