package io.klaimflow.lang.value;

/** A wrong type, a division by zero, a value over a limit: an error of one instance or one input, never of the run. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** @param message for users; it quotes at most a short excerpt of their data */
    public Failure(String message) {
        super(message, null, false, false);
    }

    public String reason() {
        return String.valueOf(getMessage());
    }
}
