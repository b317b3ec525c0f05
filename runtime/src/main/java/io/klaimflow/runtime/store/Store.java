package io.klaimflow.runtime.store;

import java.util.function.Consumer;
import java.util.function.Function;

/**
 * One database. It is safe for many threads, and reconnects by itself on the call after an outage. Every method here and
 * on a {@link Transaction} may throw a {@link StoreException}; none retries.
 */
public interface Store extends AutoCloseable {
    /** Random, and made with the store's tables: a store that is made anew has another, a restored copy the same. */
    String id();

    /** See {@link Driver#address}. */
    String address();

    /**
     * Runs the work in one durable transaction, in which each statement sees what was committed before it began. Anything
     * that the work throws rolls it back. After an {@link StoreException.Outage} it may or may not have committed.
     */
    <T> T write(Function<Transaction, T> work);

    /** A {@link #write} with no result. */
    default void execute(Consumer<Transaction> work) {
        write(transaction -> {
            work.accept(transaction);
            return true;
        });
    }

    /** Runs work that changes nothing. It takes no lock and waits for none. */
    <T> T read(Function<Transaction, T> work);

    interface Watch extends AutoCloseable {
        @Override
        void close();
    }

    /** Runs the action on a thread of its own, soon after tuples may have come. It is a hint: it may come for nothing, or not at all. */
    Watch watch(Runnable action);

    StoreSchema schema();

    @Override
    void close();
}
