package io.klaimflow.sql.postgres;

import io.klaimflow.sql.postgres.url.PostgresUrl;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * A connection from the user's data source, with the settings that must be restored before it is returned. Sessions begin
 * transactions in SQL and keep all other settings local to them.
 *
 * @param physical the driver's own connection, without the pool's wrapper
 */
public record BorrowedConnection(
        Connection connection, BaseConnection physical, boolean autoCommit, int networkTimeoutMillis) {
    public static boolean isPostgres(Connection connection) throws SQLException {
        return connection.isWrapperFor(BaseConnection.class);
    }

    /** The address of the database that the connection leads to. */
    public static String addressOf(Connection connection) throws SQLException {
        BorrowedConnection borrowed = of(connection);
        try (Statement statement = connection.createStatement();
                ResultSet row =
                        statement.executeQuery("SELECT session_user, current_database(), " + PostgresDialect.SCHEMA)) {
            row.next();
            if (row.getString(3) == null) {
                throw new SQLException("no schema on the search path exists");
            }
            return PostgresUrl.addressOf(
                    borrowed.physical().getMetaData().getURL(), row.getString(1), row.getString(2), row.getString(3));
        } finally {
            borrowed.restore();
        }
    }

    /** Puts the connection into auto-commit mode. */
    static BorrowedConnection of(Connection connection) throws SQLException {
        BaseConnection physical = connection.unwrap(BaseConnection.class);
        // Switching to auto-commit would commit somebody's work.
        if (physical.getTransactionState() != TransactionState.IDLE) {
            throw new SQLException(
                    "the data source lent a connection that is in the middle of a transaction. Give the pool"
                            + " itself, not a wrapper that joins the caller's transaction. If the pool sets a schema with auto-commit"
                            + " off, set currentSchema in its URL instead");
        }
        BorrowedConnection borrowed = new BorrowedConnection(
                connection, physical, connection.getAutoCommit(), connection.getNetworkTimeout());
        connection.setAutoCommit(true);
        return borrowed;
    }

    /** Gives the connection back. */
    void end(Collection<PreparedStatement> prepared) throws SQLException {
        try (connection) {
            if (physical.getTransactionState() != TransactionState.IDLE) {
                // The rollback failed. After the abort the calls below fail too, so the pool discards the connection.
                physical.abort(Runnable::run);
            }
            restore();
            for (PreparedStatement statement : prepared) {
                statement.close();
            }
        }
    }

    private void restore() throws SQLException {
        connection.setNetworkTimeout(Runnable::run, networkTimeoutMillis);
        connection.setAutoCommit(autoCommit);
    }
}
