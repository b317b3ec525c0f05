package io.klaimflow.console;

/** A request that gets this HTTP status, and the message as its error. */
final class Rejection extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final int status;

    Rejection(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }
}
