package io.klaimflow.sql.sqlite;

import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.dialect.ErrorKind;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.sqlite.SQLiteErrorCode;

/** Says what each of SQLite's result codes means. An extended code counts as its primary one. */
final class SqliteErrors {
    /** What a function in a check, an index or a trigger says of a value, under the code of wrong SQL. */
    private static final Set<String> BAD_VALUES = Set.of("malformed JSON", "integer overflow");

    private SqliteErrors() {}

    static ErrorKind kind(SQLiteErrorCode code) {
        return switch (code) {
            case SQLITE_CONSTRAINT, SQLITE_MISMATCH, SQLITE_TOOBIG -> ErrorKind.ROW;
            case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL, SQLITE_SCHEMA, SQLITE_INTERRUPT, SQLITE_ABORT ->
                ErrorKind.OUTAGE;
            case SQLITE_NOMEM -> ErrorKind.TOO_LARGE;
            // Wrong SQL, rights, the disk, a damaged file, and misuse.
            default -> ErrorKind.SETUP;
        };
    }

    static Optional<String> rowError(SQLException e) {
        // The driver wraps SQLite's own words, as in "[CODE] What the code means (the words)".
        String cause = String.valueOf(e.getMessage()).replaceFirst("(?s)^\\[\\w+] [^(]*\\((.*)\\)$", "$1");
        return Optional.of(cause).filter(words -> kind(code(e)) == ErrorKind.ROW || BAD_VALUES.contains(words));
    }

    static StoreException classify(String file, SQLException e) {
        String cause =
                switch (code(e)) {
                    case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL -> "another program holds the database's lock";
                    case SQLITE_FULL -> "the disk is full; make room and run again";
                    case SQLITE_IOERR -> "reading or writing failed; is the disk full? " + e.getMessage();
                    case SQLITE_NOTADB -> "this is not a SQLite database";
                    case SQLITE_CANTOPEN -> "cannot open this as a file; is its directory there, and writable?";
                    default -> e.getMessage();
                };
        return kind(code(e)).exception(file + ": " + cause, e);
    }

    static SQLiteErrorCode code(SQLException e) {
        return SQLiteErrorCode.getErrorCode(e.getErrorCode() & 0xff);
    }
}
