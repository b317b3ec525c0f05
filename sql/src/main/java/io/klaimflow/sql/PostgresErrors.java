package io.klaimflow.sql;

import io.klaimflow.runtime.store.StoreException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLHandshakeException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Sorts PostgreSQL's errors by what to do about them. */
final class PostgresErrors {
    static final String NO_DATABASE = "3D000";
    static final String LOCK_TIMEOUT = "55P03";

    private static final String DISK_FULL = "53100";
    private static final String LOGIN_REJECTED = "08004";

    /** Connections, rollbacks such as deadlocks, a server that stops or starts, timeouts, and lack of memory or slots. */
    private static final List<String> PASSING =
            List.of("08", "40", "57", "25P03", "25P04", "53200", "53300", LOCK_TIMEOUT);

    private PostgresErrors() {}

    static StoreException classify(String address, SQLException thrown) {
        // A batch's own message quotes the statement with its data.
        SQLException e = thrown instanceof BatchUpdateException && thrown.getNextException() != null
                ? thrown.getNextException()
                : thrown;
        String state = Objects.requireNonNullElse(e.getSQLState(), "");
        ServerErrorMessage server = e instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
        String message = address + ": " + (server == null ? e.getMessage() : server.getMessage());
        if (state.equals(DISK_FULL)) {
            return new StoreException.Setup(message + "; the server's disk is full: make room and run again", e);
        }
        boolean refused = state.equals(LOGIN_REJECTED) || e.getCause() instanceof SSLHandshakeException;
        return !refused && PASSING.stream().anyMatch(state::startsWith)
                ? new StoreException.Outage(message, e)
                : new StoreException.Setup(message, e);
    }
}
