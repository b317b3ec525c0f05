package io.klaimflow.runtime.interpreter;

import io.klaimflow.runtime.model.Cancellation;

/** Takes an instance from the step that it stands at to the next catch on its way out. */
final class Cancelled extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final transient Cancellation cancellation;

    Cancelled(Cancellation cancellation) {
        super(null, null, false, false);
        this.cancellation = cancellation;
    }
}
