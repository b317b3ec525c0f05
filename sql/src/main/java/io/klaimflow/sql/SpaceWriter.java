package io.klaimflow.sql;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Adds tuples to a space on the caller's own connection. It uses one statement, so that it is atomic in auto-commit mode
 * too, and so that SQLite need not upgrade a read lock to a write lock, which fails at once if the file is busy.
 */
public final class SpaceWriter {
    private static final String POSTGRES_NO_TABLE = "42P01";
    private static final String SQLITE_NO_TABLE = "no such table";

    private final Dialect dialect;
    private final String storeId;
    private final String lookUp;
    private final String insert;

    SpaceWriter(Dialect dialect, String storeId, String schema, Space space) {
        this.dialect = dialect;
        this.storeId = storeId;
        // The connection may have another search path than the store's.
        String prefix = Identifiers.quote(schema) + ".";
        lookUp = "SELECT 1 FROM " + prefix + "klaim_store WHERE id = ?";
        insert = "INSERT INTO " + prefix + Identifiers.quotedTable(space) + " (tuple) SELECT value FROM "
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
        try (PreparedStatement statement = connection.prepareStatement(insert)) {
            statement.setString(1, tuples.stream().map(Json::writeTuple).collect(Collectors.joining(",", "[", "]")));
            statement.setString(2, storeId);
            added = statement.executeUpdate();
        } catch (SQLException e) {
            // The connection may be to either kind of database, whichever the store is in.
            if (POSTGRES_NO_TABLE.equals(e.getSQLState())
                    || String.valueOf(e.getMessage()).contains(SQLITE_NO_TABLE)) {
                String message = e.getMessage() + "; is the connection to " + dialect.address() + "?";
                throw new SQLException(message, e.getSQLState(), e.getErrorCode(), e);
            }
            throw e;
        }
        // A user's trigger may also have dropped the rows.
        if (added == 0 && !reachesStore(connection)) {
            throw new SQLException(
                    "the connection is to another store than " + dialect.address() + "; nothing was added");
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
