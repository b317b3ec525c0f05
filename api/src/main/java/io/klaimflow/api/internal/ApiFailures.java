package io.klaimflow.api.internal;

import io.klaimflow.api.KlaimException;
import io.klaimflow.api.OutageException;
import io.klaimflow.api.RefusalException;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.error.ServiceOutage;
import io.klaimflow.runtime.store.StoreException;
import java.util.function.Supplier;

/** Turns the runtime's exceptions into the API's. */
final class ApiFailures {
    private ApiFailures() {}

    static <T> T translating(Supplier<T> work) {
        try {
            return work.get();
        } catch (RuntimeException e) {
            throw translated(e);
        }
    }

    /** Any other is a bug, or the caller's own, and stays as it is. */
    static RuntimeException translated(RuntimeException e) {
        String message = String.valueOf(e.getMessage());
        if (e instanceof Refusal) {
            return new RefusalException(message, e);
        } else if (e instanceof StoreException.Outage || e instanceof ServiceOutage) {
            return new OutageException(message, e);
        } else if (e instanceof StoreException || e instanceof RunFailure) {
            return new KlaimException(message, e);
        }
        return e;
    }
}
