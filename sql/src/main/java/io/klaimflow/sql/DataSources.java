package io.klaimflow.sql;

import io.klaimflow.runtime.store.StoreException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.sql.Statement;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.postgresql.core.BaseConnection;

/** Finds out what database is behind a data source. */
final class DataSources {
    private static final String UNKNOWN = "the data source";

    private static final Pattern TIMEOUT = Pattern.compile("(?i)timed? ?out|exhausted");

    private DataSources() {}

    /** See {@link Dialect#address}. */
    static String address(DataSource source) {
        try (Connection connection = source.getConnection()) {
            if (connection.isWrapperFor(BaseConnection.class)) {
                return postgresAddress(Loan.of(connection));
            }
            String product = connection.getMetaData().getDatabaseProductName();
            if (product.equals("SQLite")) {
                return sqliteFile(connection);
            }
            throw new SQLException("a store needs SQLite, or PostgreSQL through its own JDBC driver, and this is "
                    + product + " through " + connection.getMetaData().getDriverName());
        } catch (SQLException e) {
            throw failure(UNKNOWN, e);
        }
    }

    private static String postgresAddress(Loan loan) throws SQLException {
        try (Statement statement = loan.connection().createStatement();
                ResultSet row = statement.executeQuery("SELECT session_user, current_database(), current_schema()")) {
            row.next();
            if (row.getString(3) == null) {
                throw new SQLException("no schema on the search path exists");
            }
            return PostgresUrl.addressOf(
                    loan.line().getMetaData().getURL(), row.getString(1), row.getString(2), row.getString(3));
        } finally {
            loan.restore();
        }
    }

    private static String sqliteFile(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("PRAGMA database_list")) {
            row.next();
            String file = row.getString("file");
            if (file.isEmpty()) {
                throw new SQLException("a store needs a SQLite file, and this database is in memory or temporary");
            }
            return file;
        }
    }

    /** Sorts what a data source throws. A pool that has run dry gives no SQLState, and most say so only in words. */
    static StoreException failure(String address, SQLException e) {
        // Drivers quote a URL that they dislike, with its password.
        String reason = String.valueOf(e.getMessage()).replaceAll("(?s)jdbc:.*", "jdbc:...");
        String message = address + ": " + reason;
        boolean passing = e.getSQLState() == null
                ? e instanceof SQLTransientException
                        || TIMEOUT.matcher(e.getClass().getSimpleName() + " " + reason)
                                .find()
                : PostgresErrors.classify(address, e) instanceof StoreException.Outage;
        return passing ? new StoreException.Outage(message, e) : new StoreException.Setup(message, e);
    }
}
