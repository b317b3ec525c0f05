package io.klaimflow.sql;

import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Opens a PostgreSQL URL, or else a path, which is a SQLite file. */
public final class SqlDriver implements Driver {
    private static final Pattern OTHER_URL =
            Pattern.compile("(?i)[a-z][a-z0-9+.:-]+://|(jdbc|java|postgres|postgresql):");

    @Override
    public String address(String url) {
        return dialect(url).address();
    }

    @Override
    public Store open(String url, boolean create) {
        return SqlStore.open(dialect(url), create);
    }

    @Override
    public Capture.Script script(String url, Capture capture) {
        Dialect dialect = dialect(url);
        try (Session session = dialect.connect(false)) {
            return session.transact(Session.Access.READ, reading -> dialect.capture(reading, capture));
        }
    }

    static Dialect dialect(String url) {
        if (PostgresUrl.isOne(url)) {
            return new PostgresDialect(PostgresUrl.parse(url));
        }
        if (url.isBlank() || OTHER_URL.matcher(url).lookingAt()) {
            // The URL is not quoted: nothing says where a password is in it.
            throw new StoreException.Setup(
                    "a database is the path of a SQLite file, or a URL that starts with postgres:// or jdbc:postgresql://",
                    null);
        }
        try {
            return new SqliteDialect(Path.of(url).toAbsolutePath().normalize());
        } catch (InvalidPathException e) {
            throw new StoreException.Setup("the store's path is not valid: " + e.getReason(), e);
        }
    }
}
