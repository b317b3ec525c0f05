package io.klaimflow.sql;

import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/** Opens a PostgreSQL URL, or else a path, which is a SQLite file. */
public final class SqlDriver implements Driver {
    private static final Pattern OTHER_URL =
            Pattern.compile("(?i)[a-z][a-z0-9+.:-]+://|(jdbc|java|postgres|postgresql):");

    /** By address. */
    private final Map<String, DataSource> lenders = new ConcurrentHashMap<>();

    /**
     * Gives a URL under which this driver reaches the data source's database. PostgreSQL's connections are then borrowed, for
     * one transaction at a time. SQLite's data source only names the file: a session there needs pragmas, functions and a busy
     * handler that could not all be undone.
     */
    public String attach(DataSource source) {
        String address = DataSources.address(source);
        // Behind tunnels or socket factories, two databases can have one address.
        if (PostgresUrl.isOne(address)
                && !lenders.computeIfAbsent(address, unseen -> source).equals(source)) {
            throw new StoreException.Setup(
                    "two data sources lead to " + address + "; give one and the same for one database", null);
        }
        return address;
    }

    @Override
    public String address(String url) {
        return resolve(url).address();
    }

    @Override
    public Store open(String url, boolean create) {
        return SqlStore.open(resolve(url), create);
    }

    @Override
    public void migrate(String url) {
        Dialect dialect = resolve(url);
        try (Session session = dialect.connect(false)) {
            Schema.migrate(dialect, session);
        } catch (StoreException.Absent none) {
            // Whoever needs the store says so.
        }
    }

    @Override
    public Capture.Script script(String url, Capture capture) {
        Dialect dialect = resolve(url);
        try (Session session = dialect.connect(false)) {
            return session.transact(Session.Access.READ, reading -> dialect.capture(reading, capture));
        }
    }

    private Dialect resolve(String url) {
        DataSource lender = lenders.get(url);
        return lender == null
                ? dialect(url)
                : new PostgresDialect(url, (create, watermarks) -> PostgresSession.borrow(lender, url, watermarks));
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
