package io.klaimflow.sql.dialect;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.UserRows;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.Function;

/**
 * One database, and the only way in which common code reaches what differs between databases. Creating one does not connect.
 * Besides its own methods, it hands out five things that each database implements:
 *
 * <ul>
 * <li>{@link #syntax}: fragments of SQL for the statements that all databases share.
 * <li>{@link #connect}: a {@link Session}, for transactions, errors, row locks, and bulk reads and writes.
 * <li>{@link #finder}: a {@link TupleFinder}, which matches tuples in a space.
 * <li>{@link #describe}: {@link UserRows}, which read and write a user's table.
 *   <li>{@link #captures}: {@link CaptureSql}, the triggers that follow a user's table.
 * </ul>
 */
public interface Dialect {
    /**
     * Fragments for the statements that all databases share.
     *
     * @param serial the type of a generated primary key that orders the existing rows, and may reuse the ids of deleted ones
     * @param lastingSerial like {@code serial}, but an id is never reused
     * @param tupleSize about how many bytes the column {@code tuple} holds, found without reading it
     * @param elements a table whose column {@code value} has the elements of a JSON array, which is its one parameter
     * @param amongStrings follows a column, and is true if that is among the strings of a JSON array, which is its one
     *     parameter
     * @param amongNumbers the same for whole numbers
     * @param clustered follows the definition of a table that is only ever reached through its primary key or an index
     */
    record Syntax(
            String serial,
            String lastingSerial,
            String text,
            String bytes,
            String tupleSize,

            String elements,
            String amongStrings,
            String amongNumbers,
            String clustered) {}

    String address();

    Syntax syntax();

    /** Whether transactions that write exclude each other. */
    boolean hasOneWriter();

    /** Opens a connection. Without {@code create}, a missing database is a {@link StoreException.Absent}. */
    Session connect(boolean create);

    /** Whether a table, index or trigger has this name. It locks none of them. */
    boolean exists(Session session, String name);

    /** The schema that holds the store's tables. */
    String schemaOf(Session session);

    /** Adds to a new store what only this kind of database needs. */
    default void completeSchema(Session session) {}

    /** For a column that is written often and seldom read, where compressing takes longer than writing. */
    default void leaveUncompressed(Session session, String table, String column) {}

    /** Makes the space's table, or checks that the one that the user made will do. */
    void createSpace(Session session, Space space);

    /** Has inserts into the space tell a {@link WriteListener}, if they need help with that. It is part of {@link #alter}. */
    default void announceInserts(Session session, Space space) {}

    /** Creates the trigger that records inserts into the space in {@code klaim_arrival}, to wake the program's waiters. */
    void createWatch(Session session, Space space, String program);

    void dropWatch(Session session, Space space, String program);

    /** Drops what was made for the shape, unless it also serves one of those that are still sought in the space. */
    void dropIndex(Session session, Space space, Shape shape, Set<Shape> stillSought);

    /**
     * A query for a connection that is not ours. It gives id, size and tuple of the first row that may match, and that no other
     * transaction is taking. It reads the key, as a JSON array, and {@code after_id} from a table {@code given}.
     *
     * @param schema quoted
     */
    String firstMatch(Connection connection, String schema, Space space, Shape shape) throws SQLException;

    /** A finder that uses the best index that the space now has for the shape. */
    TupleFinder finder(Session session, Space space, Shape shape);

    /** Reads the table's definition, refuses it as {@link StoreSchema#check} does, and gives what opens it in a transaction. */
    Function<Session, UserRows> describe(Session session, UserTable table);

    CaptureSql captures();

    /** A string as SQL spells it, for statements that can have no parameters. */
    String quoted(String text);

    /** See {@link Spaces#add}. */
    void add(Session session, Space space, List<List<Value>> tuples);

    /** Takes the locks in this order. It is not called if the database {@link #hasOneWriter}. */
    default void lock(Session session, SortedMap<String, LockSet.Mode> locks) {}

    /** See {@link Transaction#beImpatient}. */
    default void shortenTimeouts(Session session) {}

    /** Waits for the table's writers, and keeps others out until this write ends. */
    default void lockTable(Session session, String table) {}

    /** Waits for the tables' writers, in whatever order those lock them, and keeps them out until this write ends. */
    default void keepWritersOut(Session session, List<String> tables) {}

    /** Runs changes of the store's layout, so that nothing of the user's gets in their way. */
    void alter(Session session, Runnable changes);
}
