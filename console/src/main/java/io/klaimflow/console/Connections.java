package io.klaimflow.console;

import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.StoreException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends the stores, and opens them anew every few seconds and after a failure. A console outlives many runs, and an open
 * connection would go on showing a SQLite file that has been deleted or replaced.
 */
final class Connections implements AutoCloseable {
    private static final long LIFE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final class Lease {
        final Sites sites;
        final long sinceNanos = System.nanoTime();
        /** Being the current one counts as a use. */
        int uses = 1;

        Lease(Sites sites) {
            this.sites = sites;
        }
    }

    private final Supplier<Sites> opener;
    private @Nullable Lease current;

    Connections(Supplier<Sites> opener) {
        this.opener = opener;
    }

    <T> T use(Function<Sites, T> work) {
        Lease lease = borrow();
        try {
            return work.apply(lease.sites);
        } catch (StoreException.Setup e) {
            close();
            throw e;
        } finally {
            giveBack(lease);
        }
    }

    private synchronized Lease borrow() {
        if (current != null && System.nanoTime() - current.sinceNanos > LIFE_NANOS) {
            close();
        }
        if (current == null) {
            current = new Lease(opener.get());
        }
        current.uses++;
        return current;
    }

    private synchronized void giveBack(Lease lease) {
        if (--lease.uses == 0) {
            lease.sites.close();
        }
    }

    /** The stores close when their last user is done. */
    @Override
    public synchronized void close() {
        if (current != null) {
            giveBack(current);
            current = null;
        }
    }
}
