package io.klaimflow.sql.postgres;

import static io.klaimflow.sql.dialect.ErrorKind.OUTAGE;
import static io.klaimflow.sql.dialect.ErrorKind.ROW;
import static io.klaimflow.sql.dialect.ErrorKind.SETUP;
import static io.klaimflow.sql.dialect.ErrorKind.TOO_LARGE;

import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.dialect.ErrorKind;
import java.io.EOFException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateExpiredException;
import java.security.cert.CertificateNotYetValidException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Says what each of PostgreSQL's errors means. */
public final class PostgresErrors {
    static final String NO_DATABASE = "3D000";
    static final String LOCK_TIMEOUT = "55P03";

    /** By SQLSTATE, or else by its class. A trigger can raise a code of its own, and that is about its row. */
    private static final Map<String, ErrorKind> KINDS = new HashMap<>();

    static {
        // Warnings raised as errors, no data, a CASE without a match, several rows for one, data and constraints.
        list(ROW, "01 02 20 21 22 23 40002");
        // What triggers and their functions raise, a view's check option, and a row too large for an index.
        list(ROW, "09 27 2F 38 39 44 P0 54000 54001");
        // Connections, deadlocks, a server that stops or starts, locks, connection slots and an old snapshot.
        list(OUTAGE, "08 40 57 55006 55P03 53000 53300 72 HV00N");
        // A primary that has become a standby, and a transaction that stood still for too long.
        list(OUTAGE, "25006 25P03");
        // The time limits of a statement and a transaction, memory, and the limit on temporary files.
        list(TOO_LARGE, "57014 25P04 53200 53400");
        // SQL, rights, names and features, also inside a trigger; a sequence that has run out; a login that is refused.
        list(SETUP, "03 0A 0B 0F 0L 0P 0Z 10 24 25 26 28 2B 2D 34 3B 3D 3F 42 2200H 08004");
        // Functions that break the rules for every row.
        list(SETUP, "2F002 2F003 2F004 2F005 38001 38002 38003 38004 39001 39P01 39P02 39P03");
        // A full disk, limits, the state of an object, a dropped database, and the server's own faults.
        list(SETUP, "53 54 55 57P04 58 F0 HV XX");
    }

    /** A pooler gives one code to all of its errors, so those that waiting cannot mend are told by their words. */
    private static final Pattern POOLER_REFUSAL = Pattern.compile(
            "(?i)authentication failed|no such (user|database)|unsupported startup|SSL required|not allowed(?! \\(max)|login rejected");

    private static final Pattern POOL_TIMEOUT = Pattern.compile("(?i)timed? ?out|exhausted");

    /** A column's type has refused a value, under whichever code. */
    static final class BadValue extends SQLException {
        private static final long serialVersionUID = 1L;

        private BadValue(String message, SQLException cause) {
            super(message, cause);
        }
    }

    private PostgresErrors() {}

    private static void list(ErrorKind kind, String codes) {
        Stream.of(codes.split(" ", -1)).forEach(code -> KINDS.put(code, kind));
    }

    static ErrorKind kind(String state) {
        return state.length() < 2 ? SETUP : KINDS.getOrDefault(state, KINDS.getOrDefault(state.substring(0, 2), ROW));
    }

    private static ErrorKind kind(SQLException e) {
        ServerErrorMessage server = server(e);
        ErrorKind kind = kind(Objects.requireNonNullElse(e.getSQLState(), ""));
        if (server == null) {
            return kind == ROW ? SETUP : kind;
        } else if ("08P01".equals(e.getSQLState())
                && POOLER_REFUSAL.matcher(message(e)).find()) {
            return SETUP;
        }
        // A row that a security policy keeps out has the same code as a missing right.
        return "ExecWithCheckOptions".equals(server.getRoutine()) ? ROW : kind;
    }

    /** See {@link io.klaimflow.sql.dialect.Session#rowError}. */
    static Optional<String> rowError(SQLException thrown) {
        SQLException e = unwrap(thrown);
        return e instanceof BadValue || kind(e) == ROW ? Optional.of(message(e)) : Optional.empty();
    }

    /**
     * The error of a statement that only converts values. Types such as {@code ltree} and {@code hstore} report a bad one as wrong
     * SQL or as the server's fault. An error of the statement itself has a position in it.
     */
    static SQLException ofConversion(SQLException e) {
        ServerErrorMessage server = server(e);
        String state = String.valueOf(e.getSQLState());
        boolean isValue = server != null
                && server.getPosition() == 0
                && !state.equals("42501")
                && Stream.of("0A", "3F", "42", "54", "XX000").anyMatch(state::startsWith);
        return isValue ? new BadValue(message(e), e) : e;
    }

    static StoreException classify(String address, SQLException thrown) {
        SQLException e = unwrap(thrown);
        String advice =
                switch (String.valueOf(e.getSQLState())) {
                    case "53100" -> "; the server's disk is full: make room and run again";
                    case "2200H" -> "; widen the column and its sequence, and run again";
                    case "25006" -> "; the server is a standby, or read-only";
                    default -> "";
                };
        return kind(e).exception(address + ": " + message(e) + advice, e);
    }

    /** The driver gives a certificate that can never pass the same code as a lost connection, so the cause has to tell. */
    static StoreException connectFailure(String address, SQLException e) {
        boolean isLocal = server(e) == null && "08006".equals(e.getSQLState());
        if (isLocal && causes(e).noneMatch(PostgresErrors::isNetwork)) {
            return new StoreException.Setup(address + ": " + tlsProblem(e).orElse(message(e)), e);
        } else if ("55000".equals(e.getSQLState())) {
            // The database accepts no connections for now.
            return new StoreException.Outage(address + ": " + message(e), e);
        }
        // All that the driver says of a host that is unknown or silent is that the attempt failed.
        return e.getCause() instanceof UnknownHostException || e.getCause() instanceof SocketTimeoutException
                ? new StoreException.Outage(
                        address + ": "
                                + (e.getCause() instanceof UnknownHostException
                                        ? "the host is unknown"
                                        : "the server does not answer"),
                        e)
                : classify(address, e);
    }

    /** Classifies a data source's error. An exhausted pool gives no SQLState, so its message has to be read. */
    public static StoreException dataSourceFailure(String address, SQLException e) {
        // Drivers quote a URL that they dislike, with its password.
        String reason = String.valueOf(e.getMessage()).replaceAll("(?s)jdbc:.*", "jdbc:...");
        boolean isTransient = e.getSQLState() == null
                ? e instanceof SQLTransientException
                        || POOL_TIMEOUT
                                .matcher(e.getClass().getSimpleName() + " " + reason)
                                .find()
                : connectFailure(address, e) instanceof StoreException.Outage;
        return (isTransient ? OUTAGE : SETUP).exception(address + ": " + reason, e);
    }

    /** The driver's own words for these name Java's classes, or do not say what to do. */
    private static Optional<String> tlsProblem(SQLException e) {
        if (causes(e)
                .anyMatch(cause -> cause instanceof CertificateExpiredException
                        || cause instanceof CertificateNotYetValidException)) {
            return Optional.of("the server's certificate has expired, or is not valid yet");
        } else if (message(e).contains("root certificate file")) {
            return Optional.of(message(e)
                    + " Name one with sslrootcert=FILE, or trust the usual authorities with sslrootcert=system");
        } else if (message(e).matches("(?s).*(SSL key file|private key).*")) {
            return Optional.of(
                    "sslkey cannot be read. It must be a .p12 file, or PKCS #8 as from `openssl pkcs8 -topk8 -nocrypt`; for an EC key, add pemKeyAlgorithm=EC");
        } else if (message(e).contains("PKIX path")) {
            return Optional.of(
                    "the server's certificate is not signed by an authority that is trusted; name the right one with sslrootcert=FILE");
        }
        return Optional.of("the server's certificate is for another name than this host's")
                .filter(problem -> message(e).contains("could not be verified by hostnameverifier"));
    }

    private static Stream<Throwable> causes(Throwable e) {
        return Stream.iterate(e, Objects::nonNull, Throwable::getCause);
    }

    private static boolean isNetwork(Throwable cause) {
        return List.of(
                        SocketException.class,
                        SocketTimeoutException.class,
                        UnknownHostException.class,
                        EOFException.class)
                .stream()
                .anyMatch(type -> type.isInstance(cause));
    }

    /** A batch's own message quotes the statement with its data. */
    private static SQLException unwrap(SQLException e) {
        return e instanceof BatchUpdateException && e.getNextException() != null ? e.getNextException() : e;
    }

    private static @Nullable ServerErrorMessage server(SQLException e) {
        return e instanceof PSQLException postgres ? postgres.getServerErrorMessage() : null;
    }

    private static String message(SQLException e) {
        ServerErrorMessage server = server(e);
        return String.valueOf(server == null ? e.getMessage() : server.getMessage());
    }
}
