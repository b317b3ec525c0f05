package io.klaimflow.benchmark;

/** A trial that gave a wrong result, or none. */
final class TrialFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TrialFailure(String message) {
        super(message);
    }
}
