package io.klaimflow.runtime.site;

import io.klaimflow.lang.value.Value;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A place at which senders deliver tuples of an id and a body. */
public interface Webhook {
    /** The keys of its site. */
    String VERIFY = "verify";

    String MAX_BODY = "max_body";

    /** For messages. */
    String VERIFY_FORM =
            "verify = { scheme = \"stripe\", secret = \"${HOOK_SECRET}\" } with the scheme stripe, standard, github or bearer; verify = \"none\" lets anyone deliver";

    /** Takes what has been verified. It is safe for many threads. */
    interface Sink {
        /**
         * @param id null if the sender gave none
         * @return completes once the delivery has committed, or is known to have done so before
         * @throws io.klaimflow.lang.value.Failure if it is past a limit of the language
         */
        CompletableFuture<?> accept(@Nullable String id, Value body);
    }

    interface Listener extends AutoCloseable {
        /** Stops listening, and gives the requests in progress a moment to be answered. */
        @Override
        void close();
    }

    /** Without secrets. */
    String address();
}
