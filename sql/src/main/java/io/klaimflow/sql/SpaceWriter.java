package io.klaimflow.sql;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.RawRow;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Adds and takes a space's tuples on the caller's own connection. Adding uses one statement, so that it is atomic in auto-commit mode
 * too, and so that SQLite need not upgrade a read lock to a write lock, which fails at once if the file is busy.
 */
public final class SpaceWriter {
    private static final String POSTGRES_NO_TABLE = "42P01";
    private static final String SQLITE_NO_TABLE = "no such table";

    private final Dialect dialect;
    private final String storeId;
    private final String lookUp;
    private final String insert;
    private final String schema;
    private final Space space;
    private final String table;

    SpaceWriter(Dialect dialect, String storeId, String schema, Space space) {
        this.dialect = dialect;
        this.storeId = storeId;
        // The connection may have another search path than the store's.
        this.schema = Identifiers.quote(schema);
        this.space = space;
        table = this.schema + "." + Identifiers.quotedTable(space);
        lookUp = "SELECT 1 FROM " + this.schema + ".klaim_store WHERE id = ?";
        insert = "INSERT INTO " + table + " (tuple) SELECT value FROM "
                + dialect.syntax().elements() + " WHERE EXISTS (" + lookUp + ")";
    }

    /** @param store opened by {@link SqlDriver}. It is queried only here, so that {@link #add} needs no second connection. */
    public static SpaceWriter of(Store store, Space space) {
        return ((SqlStore) store).writer(space);
    }

    /** @throws SQLException also if the connection is to another database than the store's */
    public void add(Connection connection, List<List<Value>> tuples) throws SQLException {
        if (tuples.isEmpty()) {
            return;
        }
        int added;
        try {
            added = update(
                    connection,
                    insert,
                    tuples.stream().map(Json::writeTuple).collect(Collectors.joining(",", "[", "]")),
                    storeId);
        } catch (SQLException e) {
            throw explained(e);
        }
        // A user's trigger may also have dropped the rows.
        if (added == 0) {
            requireStore(connection, "added");
        }
    }

    /**
     * Removes and gives the oldest match that no other transaction is taking. It takes none of the space's locks, which the caller might
     * hold for long; a turn that has read the tuple is tried again, as after any plain DELETE.
     */
    public Optional<List<Value>> take(Connection connection, Pattern pattern) throws SQLException {
        try {
            if (dialect.hasOneWriter()) {
                // It deletes nothing, but waits for the write lock, which after a read could only be had at once or not
                // at all.
                update(connection, "DELETE FROM " + table + " WHERE false");
            }
            requireStore(connection, "taken");
            String sql = "WITH given AS (SELECT CAST(? AS text) AS key, CAST(? AS bigint) AS after_id) "
                    + dialect.firstMatch(connection, schema, space, pattern.shape());
            try (PreparedStatement next = connection.prepareStatement(sql)) {
                next.setString(1, Json.writeTuple(pattern.key()));
                for (RawRow row = first(next, Seek.START); row != null; row = first(next, row.id())) {
                    List<Value> tuple = row.tuple();
                    // In auto-commit mode another may have come first, and SQLite may have used the id again.
                    if (tuple != null
                            && pattern.matches(tuple)
                            && update(
                                            connection,
                                            "DELETE FROM " + table + " WHERE id = ? AND CAST(tuple AS text) = ?",
                                            row.id(),
                                            new String(row.bytes(), StandardCharsets.UTF_8))
                                    == 1) {
                        return Optional.of(tuple);
                    }
                }
            }
            return Optional.empty();
        } catch (SQLException e) {
            throw explained(e);
        }
    }

    private static @Nullable RawRow first(PreparedStatement query, long afterId) throws SQLException {
        query.setLong(2, afterId);
        try (ResultSet row = query.executeQuery()) {
            return row.next() ? RawRow.read(row) : null;
        }
    }

    private static int update(Connection connection, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            return statement.executeUpdate();
        }
    }

    /** The connection may be to either kind of database, whichever the store is in. */
    private SQLException explained(SQLException e) {
        return POSTGRES_NO_TABLE.equals(e.getSQLState())
                        || String.valueOf(e.getMessage()).contains(SQLITE_NO_TABLE)
                ? new SQLException(
                        e.getMessage() + "; is the connection to " + dialect.address() + "?",
                        e.getSQLState(),
                        e.getErrorCode(),
                        e)
                : e;
    }

    private void requireStore(Connection connection, String verb) throws SQLException {
        if (!reachesStore(connection)) {
            throw new SQLException(
                    "the connection is to another store than " + dialect.address() + "; nothing was " + verb);
        }
    }

    private boolean reachesStore(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(lookUp)) {
            statement.setString(1, storeId);
            try (ResultSet row = statement.executeQuery()) {
                return row.next();
            }
        }
    }
}
