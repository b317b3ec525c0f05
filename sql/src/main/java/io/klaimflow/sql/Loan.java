package io.klaimflow.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collection;
import javax.sql.DataSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * A data source's connection to PostgreSQL, and how it came. Sessions begin their transactions as SQL and keep every setting
 * local to them, so only these two properties of the driver's have to be put back.
 *
 * @param line the driver's own connection, behind whatever a pool has put around it
 */
record Loan(Connection connection, BaseConnection line, boolean autoCommit, int networkTimeoutMillis) {
    interface Borrower<T> {
        T keep(Loan loan) throws SQLException;
    }

    /** The loan is the borrower's to end, unless this throws. */
    static <T> T take(DataSource lender, Borrower<T> borrower) throws SQLException {
        Connection connection = lender.getConnection();
        try {
            return borrower.keep(of(connection));
        } catch (SQLException | RuntimeException e) {
            try (connection) {
                throw e;
            }
        }
    }

    /** Puts the connection into auto-commit mode. */
    static Loan of(Connection connection) throws SQLException {
        BaseConnection line = connection.unwrap(BaseConnection.class);
        // Switching to auto-commit would commit somebody's work.
        if (line.getTransactionState() != TransactionState.IDLE) {
            throw new SQLException(
                    "the data source lent a connection that is in the middle of a transaction. Give the pool"
                            + " itself, not a wrapper that joins the caller's transaction. If the pool sets a schema with auto-commit"
                            + " off, set currentSchema in its URL instead");
        }
        Loan loan = new Loan(connection, line, connection.getAutoCommit(), connection.getNetworkTimeout());
        connection.setAutoCommit(true);
        return loan;
    }

    /** Gives the connection back. */
    void end(Collection<PreparedStatement> prepared) throws SQLException {
        try (connection) {
            if (line.getTransactionState() != TransactionState.IDLE) {
                // The rollback failed. The calls below then fail too, which tells a pool to lend it no more.
                line.abort(Runnable::run);
            }
            restore();
            for (PreparedStatement statement : prepared) {
                statement.close();
            }
        }
    }

    void restore() throws SQLException {
        connection.setNetworkTimeout(Runnable::run, networkTimeoutMillis);
        connection.setAutoCommit(autoCommit);
    }
}
