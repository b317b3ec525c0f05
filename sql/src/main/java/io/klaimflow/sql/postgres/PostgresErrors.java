package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.store.StoreException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import javax.net.ssl.SSLHandshakeException;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Classifies PostgreSQL's errors: an outage to retry, a wrong setup, or a refused row. */
public final class PostgresErrors {
    static final String NO_DATABASE = "3D000";

    static final String LOCK_TIMEOUT = "55P03";

    private static final String DISK_FULL = "53100";
    private static final String LOGIN_REJECTED = "08004";

    /** Connections, rollbacks such as deadlocks, a server that stops or starts, timeouts, and lack of memory or slots. */
    private static final List<String> TRANSIENT =
            List.of("08", "40", "57", "25P03", "25P04", "53200", "53300", LOCK_TIMEOUT);

    /**
     * Wrong SQL, missing rights or features, the state of the transaction or of an object, resources and the server's own
     * faults. A trigger can raise any code, so it is the errors that are not about a row that can be listed.
     */
    private static final List<String> NOT_ABOUT_A_ROW =
            List.of("0A", "25", "26", "28", "3D", "3F", "42", "53", "55", "58", "F0", "HV", "XX");

    private static final Pattern TIMEOUT = Pattern.compile("(?i)timed? ?out|exhausted");

    private PostgresErrors() {}

    /** See {@link Session#rowError}. */
    static Optional<String> rowError(SQLException thrown) {
        SQLException e = unwrap(thrown);
        String state = Objects.requireNonNullElse(e.getSQLState(), "");
        ServerErrorMessage server = e instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
        if (server == null || TRANSIENT.stream().anyMatch(state::startsWith)) {
            return Optional.empty();
        }
        // A row that a security policy keeps out has the same code as a missing right.
        boolean aboutRow = "ExecWithCheckOptions".equals(server.getRoutine())
                || NOT_ABOUT_A_ROW.stream().noneMatch(state::startsWith);
        return aboutRow ? Optional.ofNullable(server.getMessage()) : Optional.empty();
    }

    /** A batch's own message quotes the statement with its data. */
    private static SQLException unwrap(SQLException e) {
        return e instanceof BatchUpdateException && e.getNextException() != null ? e.getNextException() : e;
    }

    static StoreException classify(String address, SQLException thrown) {
        SQLException e = unwrap(thrown);
        String state = Objects.requireNonNullElse(e.getSQLState(), "");
        ServerErrorMessage server = e instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
        String message = address + ": " + (server == null ? e.getMessage() : server.getMessage());
        if (state.equals(DISK_FULL)) {
            return new StoreException.Setup(message + "; the server's disk is full: make room and run again", e);
        }
        boolean refused = state.equals(LOGIN_REJECTED) || e.getCause() instanceof SSLHandshakeException;
        return !refused && TRANSIENT.stream().anyMatch(state::startsWith)
                ? new StoreException.Outage(message, e)
                : new StoreException.Setup(message, e);
    }

    /** Classifies a data source's error. An exhausted pool gives no SQLState, so its message has to be read. */
    public static StoreException dataSourceFailure(String address, SQLException e) {
        // Drivers quote a URL that they dislike, with its password.
        String reason = String.valueOf(e.getMessage()).replaceAll("(?s)jdbc:.*", "jdbc:...");
        String message = address + ": " + reason;
        boolean isTransient = e.getSQLState() == null
                ? e instanceof SQLTransientException
                        || TIMEOUT.matcher(e.getClass().getSimpleName() + " " + reason)
                                .find()
                : classify(address, e) instanceof StoreException.Outage;
        return isTransient ? new StoreException.Outage(message, e) : new StoreException.Setup(message, e);
    }
}
