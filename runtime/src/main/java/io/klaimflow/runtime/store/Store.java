package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import java.util.List;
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

    /** The declared spaces that are here, by name. */
    List<Space> spaces();

    /** Makes the space's table unless it is there. A name that differs only in case from another's is refused. */
    void create(Space space);

    /** Makes sure that finding the oldest match of a pattern of this shape costs nothing for tuples that do not match. */
    void index(Space space, Shape shape);

    /**
     * From now on, every insert into the space, by anyone, leaves an {@link Spaces.Arrival} for the program in the same
     * transaction. A store whose writers never overlap may leave none while it has no waiter.
     */
    void watch(Space space, String program);

    /**
     * Makes sure that the table can serve the locality, and changes nothing in it.
     *
     * @throws StoreException.Setup naming the table, column or key that is missing
     */
    void check(UserTable table);

    /** Makes the space and runs {@link Driver#script}. Nothing else ever alters a user's table. */
    void install(Capture capture);

    @Override
    void close();
}
