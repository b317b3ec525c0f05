package io.klaimflow.runtime.error;

import org.jspecify.annotations.Nullable;

/** The run cannot go on. The message tells the user why, and what to do. */
public sealed class RunFailure extends RuntimeException permits ServiceOutage {
    private static final long serialVersionUID = 1L;

    public RunFailure(String message) {
        super(message);
    }

    public RunFailure(String message, Throwable cause) {
        super(message, cause);
    }

    /** Throws what another thread has failed with, if it has. */
    public static void rethrow(@Nullable Throwable cause) {
        if (cause instanceof RuntimeException exception) {
            throw exception;
        } else if (cause instanceof Error error) {
            throw error;
        } else if (cause != null) {
            throw new RunFailure("the engine failed: " + cause, cause);
        }
    }
}
