package io.klaimflow.sql;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Store;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Adds tuples to a space on a connection that is somebody else's, as any plain SQL writer does. It is one statement: so it is
 * all or none also in auto-commit mode, and SQLite does not have to turn a read lock into a write lock, which may not wait.
 */
public final class Inlet {
    private static final String POSTGRES_NO_TABLE = "42P01";
    private static final String SQLITE_NO_TABLE = "no such table";

    private final String address;
    private final String storeId;
    private final String lookUp;
    private final String insert;

    Inlet(String address, String storeId, String schema, Space space, Dialect.Words words) {
        this.address = address;
        this.storeId = storeId;
        // The connection may have another search path than the store's.
        String prefix = Names.quote(schema) + ".";
        lookUp = "SELECT 1 FROM " + prefix + "klaim_store WHERE id = ?";
        insert = "INSERT INTO " + prefix + Names.quotedTable(space) + " (tuple) SELECT value FROM " + words.elements()
                + " WHERE EXISTS (" + lookUp + ")";
    }

    /** @param store one of {@link SqlDriver}'s. It is asked now, and never while somebody holds a transaction open. */
    public static Inlet of(Store store, Space space) {
        return ((SqlStore) store).inlet(space);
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
            if (POSTGRES_NO_TABLE.equals(e.getSQLState())
                    || String.valueOf(e.getMessage()).contains(SQLITE_NO_TABLE)) {
                throw new SQLException(
                        e.getMessage() + "; is the connection to " + address + "?",
                        e.getSQLState(),
                        e.getErrorCode(),
                        e);
            }
            throw e;
        }
        // A user's trigger may also have dropped the rows.
        if (added == 0 && !reachesStore(connection)) {
            throw new SQLException("the connection is to another store than " + address + "; nothing was added");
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
