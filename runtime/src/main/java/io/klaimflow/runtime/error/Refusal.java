package io.klaimflow.runtime.error;

/** The program cannot run with these sites and flags. Nothing has moved. */
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public Refusal(String message) {
        super(message);
    }
}
