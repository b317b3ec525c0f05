package io.klaimflow.sql;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.UserRows;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Function;

/** One database, and what its kind does differently from the other. Making one connects to nothing. */
interface Dialect {
    /**
     * Pieces for the shared SQL.
     *
     * @param serial a primary key that orders the rows that are there
     * @param lastingSerial the same, but never used again
     * @param tupleSize about how many bytes the column {@code tuple} holds, told without reading it
     * @param seekKey a seek's key, as text, in a query for {@link Session#seek}
     * @param seekAfter that seek's {@code afterId}
     * @param elements a table whose column {@code value} has the elements of a JSON array, which is its one parameter
     * @param amongStrings follows a column, and is true if that is among the strings of a JSON array, which is its one parameter
     * @param clustered follows the definition of a table that is only ever reached through its primary key or an index
     */
    record Words(
            String serial,
            String lastingSerial,
            String text,
            String bytes,
            String tupleSize,
            String seekKey,
            String seekAfter,
            String elements,
            String amongStrings,
            String clustered) {
        /** Fills in a script's {@code $text}, {@code $serial} and so on, and cuts it into statements. */
        List<String> statements(String script) {
            return List.of(script.replace("$id", Session.INDEXED_ID)
                    .replace("$serial", serial)
                    .replace("$lasting", lastingSerial)
                    .replace("$text", text)
                    .replace("$bytes", bytes)
                    .replace("$clustered", clustered)
                    .split(";\n", -1));
        }
    }

    String address();

    Words words();

    /** Whether transactions that write exclude each other. */
    boolean hasOneWriter();

    /** A new connection, which has changed nothing yet. It is a {@link StoreException.Absent} only without {@code create}. */
    Session connect(boolean create);

    /** Whether a table, index or trigger has this name. It locks none of them. */
    boolean exists(Session session, String name);

    /** The schema that holds the store's tables. */
    String schemaOf(Session session);

    /** Adds to a new store what only this kind of database needs. */
    default void completeSchema(Session session) {}

    /** Makes the space's table, or checks that the one that the user made will do. */
    void createSpace(Session session, Space space);

    void createWatch(Session session, Space space, String program);

    /** With the best index that the space has for the shape now. */
    Matcher matcher(Session session, Space space, Shape shape);

    /** Makes an index that {@link #matcher} will find. */
    void createIndex(Session session, Space space, Shape shape);

    /** Reads the table's definition, refuses it as {@link Store#check} does, and gives what opens it in a transaction. */
    Function<Session, UserRows> describe(Session session, UserTable table);

    Capture.Script capture(Session session, Capture capture);

    /** See {@link Spaces#add}. */
    void add(Session session, Space space, List<List<Value>> tuples);

    /** Takes the locks in this order. It is not called if the database {@link #hasOneWriter}. */
    default void lock(Session session, SortedMap<String, LockSet.Mode> locks) {}

    /** Changes the store's own tables, whatever the user's views and triggers are like. */
    default void alter(Session session, Runnable changes) {
        changes.run();
    }
}
