package io.klaimflow.runtime.error;

/** A drain gives up, since nothing is left but calls that keep failing. They stay stored. */
public final class ServiceOutage extends RunFailure {
    private static final long serialVersionUID = 1L;

    public ServiceOutage(String message) {
        super(message);
    }
}
