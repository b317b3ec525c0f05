package io.klaimflow.api;

import org.jspecify.annotations.Nullable;

/** A program, a name or a setting is wrong. No tuple has moved. */
public class RefusalException extends KlaimException {
    private static final long serialVersionUID = 1L;

    public RefusalException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
