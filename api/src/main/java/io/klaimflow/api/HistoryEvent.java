package io.klaimflow.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that an instance did, or that happened to it.
 *
 * @param kind as {@code klaim history} shows it, such as {@code matched}, {@code put} or {@code died}
 * @param action as the program spells it
 * @param values of the tuple, request or reply, as a {@link Tuple} has them, with large ones cut short
 * @param detail all that the event adds to its action, for people
 */
public record HistoryEvent(
        Instant at, String kind, int line, String action, List<@Nullable Object> values, String detail) {}
