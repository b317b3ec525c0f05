package io.klaimflow.api;

import org.jspecify.annotations.Nullable;

/**
 * What Klaimflow throws. Unless a subclass says otherwise, someone must act, as on a wrong password, a full disk or a store that
 * was replaced. The message is for people, and holds no secret.
 */
public class KlaimException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public KlaimException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
