package io.klaimflow.runtime.protocol.trace;

import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Stage;

/** Hears what a run does, from any of its threads. */
public interface Observer {
    default void message(Message message) {}

    /** Tells what the run found in the stores, or that it waits out an outage. */
    default void notice(String text) {
        message(new Message(Message.Level.INFO, text));
    }

    /** Tells of something that the user should mend, though the run goes on. */
    default void warn(String text) {
        message(new Message(Message.Level.WARNING, "warning: " + text));
    }

    /** Whether {@link #attempted} is wanted; building its argument costs. */
    default boolean tracing() {
        return false;
    }

    /** Called after each attempt, and just before {@code --crash-at} ends the process. */
    default void attempted(Attempt attempt) {}

    /** A batch that is not retired has been read back from the journal, to be sent again. */
    default void replayed() {}

    /** A checkpoint has committed, with this many of the stage's own tuples and this many new dead letters. */
    default void committed(Flow flow, Stage stage, int tuples, int deadLetters) {}
}
