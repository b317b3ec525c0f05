package io.klaimflow.api;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A tuple space, shared with every program and process that uses its store. The actions have the language's names, and each
 * finds the oldest match.
 */
public interface Space {
    /** The name that it was asked for by. */
    String name();

    /** Adds the tuple, and returns once that has committed. */
    default void out(Tuple tuple) {
        outAll(List.of(tuple));
    }

    /** Adds the tuples in this order and in one transaction, which is far quicker than one by one. */
    void outAll(List<Tuple> tuples);

    /**
     * Adds the tuple in your transaction: it appears, and wakes whoever waits for it, if and when you commit. The connection is
     * not committed, rolled back or closed, and none of its settings changes. In auto-commit mode the tuple commits at once.
     *
     * @param connection to the database that holds this space, with any current schema
     * @throws SQLException if the statement fails, or the connection is to another database; roll back then
     */
    default void out(Connection connection, Tuple tuple) throws SQLException {
        outAll(connection, List.of(tuple));
    }

    /** Like {@link #out(Connection, Tuple)}, for several tuples in this order, all or none. */
    void outAll(Connection connection, List<Tuple> tuples) throws SQLException;

    /**
     * Removes a match in your transaction, and gives it. It is gone if and when you commit, together with whatever you do with it, so no
     * crash can lose it or have it handled twice. A match that another transaction is taking is passed over. The connection is treated
     * as by {@link #out(Connection, Tuple)}. To wait for a match, call {@link #read} first, outside the transaction.
     *
     * @throws SQLException if a statement fails, or the connection is to another database; roll back then
     */
    Optional<Tuple> inp(Connection connection, Template template) throws SQLException;

    /**
     * Removes a match and gives it, waiting for one if need be. Nobody else gets the same tuple. Its removal has committed by the
     * time you have it, so it is lost if this process dies just then; {@link #inp(Connection, Template)} has no such gap.
     *
     * @return empty if none came within the timeout
     * @throws InDoubtException with the tuple, if the commit of its removal was cut off, even by an interrupt
     */
    Optional<Tuple> in(Template template, Duration timeout) throws InterruptedException;

    /** Like {@link #in}, but does not wait for a match. */
    Optional<Tuple> inp(Template template);

    /**
     * Gives a match and leaves it in the space, waiting for one if need be.
     *
     * @return empty if none came within the timeout
     */
    Optional<Tuple> read(Template template, Duration timeout) throws InterruptedException;

    /** Like {@link #read}, but does not wait for a match. */
    Optional<Tuple> readp(Template template);

    /** Gives at most {@code limit} of the matches that are there, oldest first, and leaves them in the space. */
    List<Tuple> readAll(Template template, int limit);

    /**
     * Makes an index, unless it is there, for all templates that have their values and {@link Formal}s in the same places as
     * this one. Without it a search passes over every older tuple. The index stays in the store and slows inserts, and the
     * space's writers wait while it is built. Programs make those that they need by themselves.
     */
    void index(Template template);
}
