package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import java.util.List;

/** The tables, indexes and triggers that a store makes for its programs. Each method is a transaction of its own. */
public interface StoreSchema {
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
}
