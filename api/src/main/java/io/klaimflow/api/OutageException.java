package io.klaimflow.api;

import org.jspecify.annotations.Nullable;

/**
 * A database is out of reach or locked, or a service keeps failing, and a later call may succeed. If the connection was lost during a
 * commit, the change may have been made all the same.
 */
public final class OutageException extends KlaimException {
    private static final long serialVersionUID = 1L;

    public OutageException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
