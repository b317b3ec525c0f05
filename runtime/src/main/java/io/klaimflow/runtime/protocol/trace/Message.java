package io.klaimflow.runtime.protocol.trace;

/** Something that the user should read. The text holds no secret, and may have several lines. */
public record Message(Level level, String text) {
    public enum Level {
        TRACE,
        INFO,
        WARNING,
        ERROR
    }
}
