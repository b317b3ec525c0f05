package io.klaimflow.benchmark;

/** A trial that gave a wrong result, or none. */
final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure(String message) {
        super(message);
    }
}
