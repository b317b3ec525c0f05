package io.klaimflow.simulation;

import io.klaimflow.lang.code.SourceLine;
import org.jspecify.annotations.Nullable;

/**
 * Something that happened too often or too seldom.
 *
 * @param line of the action, or null if none is known
 * @param action as it is written, or else where the tuple was
 * @param tuple as JSON; for an action whose arguments were not evaluated yet, the instance's bindings
 * @param times how many too many or too few
 */
public record Violation(Kind kind, @Nullable SourceLine line, String action, String tuple, int times) {
    public enum Kind {
        REPEAT,
        LOSS
    }
}
