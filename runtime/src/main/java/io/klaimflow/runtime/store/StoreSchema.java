package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The tables, indexes and triggers that a store makes for its programs. Each method is a transaction of its own. */
public interface StoreSchema {
    /** The user of an index that is never dropped. No program has this name. */
    String FOR_GOOD = "";
    /** The declared spaces that are here, by name. */
    List<Space> spaces();

    /** Makes the space's table unless it is there. A name that differs only in case from another's is refused. */
    void create(Space space);

    /**
     * Makes sure that finding the oldest match of a pattern of this shape costs nothing for tuples that do not match.
     *
     * @param user the program that needs it, or {@link #FOR_GOOD}
     */
    void index(Space space, Shape shape, String user);

    /** The shapes that the program has had indexed. */
    Map<Space, Set<Shape>> indexed(String program);

    /**
     * Says that the program no longer needs the index, and drops it if nobody else does.
     *
     * @param guard runs first in the same transaction, and may throw
     */
    void release(Space space, Shape shape, String program, Consumer<Catalog> guard);

    /**
     * From now on, every insert into the space, by anyone, leaves an {@link Spaces.Arrival} for the program in the same
     * transaction. A store whose writers never overlap may leave none while it has no waiter.
     */
    void watch(Space space, String program);

    /** Ends a {@link #watch}, if there is one, and removes its arrivals. */
    void unwatch(Space space, String program, Consumer<Catalog> guard);

    /**
     * Makes sure that the table can serve the locality, and changes nothing in it.
     *
     * @throws StoreException.Setup naming the table, column or key that is missing
     */
    void check(UserTable table);

    /** Runs {@link Driver#script}. Nothing else ever alters a user's table. */
    void apply(List<Capture.Step> steps);

    /** Makes the inbox unless it is there. */
    void createInbox(Inbox inbox);

    /**
     * Drops the inbox with its tuples, and any capture that writes into it, and says whether it did.
     *
     * @param onlyIfEmpty whether a tuple keeps it from that, also one that is being committed
     */
    boolean dropInbox(Inbox inbox, boolean onlyIfEmpty, Consumer<Catalog> guard);
}
