package io.klaimflow.sql;

import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.postgres.BorrowedConnection;
import io.klaimflow.sql.postgres.PostgresDialect;
import io.klaimflow.sql.postgres.PostgresErrors;
import io.klaimflow.sql.postgres.PostgresUrl;
import io.klaimflow.sql.sqlite.SqliteDialect;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/** Opens a PostgreSQL URL, or else a path, which is a SQLite file. */
public final class SqlDriver implements Driver {
    private static final Pattern OTHER_URL =
            Pattern.compile("(?i)[a-z][a-z0-9+.:-]+://|(jdbc|java|postgres|postgresql):");

    /** The attached PostgreSQL data sources, by address. */
    private final Map<String, DataSource> dataSources = new ConcurrentHashMap<>();

    /**
     * Gives a URL under which this driver reaches the data source's database. PostgreSQL's connections are then borrowed, for
     * one transaction at a time. SQLite's data source only names the file: a session there needs pragmas, functions and a busy
     * handler that could not all be undone.
     */
    public String attach(DataSource source) {
        String address = addressOf(source);
        // Behind tunnels or socket factories, two databases can have one address.
        if (PostgresUrl.isOne(address)
                && !dataSources.computeIfAbsent(address, unseen -> source).equals(source)) {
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
    public Store open(String url, Access access) {
        return SqlStore.open(resolve(url), access);
    }

    @Override
    public Capture.Script script(String url, Capture capture) {
        Dialect dialect = resolve(url);
        try (Session session = dialect.connect(false)) {
            return session.transact(Session.Mode.READ, reading -> dialect.capture(reading, capture));
        }
    }

    private Dialect resolve(String url) {
        DataSource dataSource = dataSources.get(url);
        return dataSource == null ? dialect(url) : new PostgresDialect(url, dataSource);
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

    /** See {@link Dialect#address}. */
    private static String addressOf(DataSource source) {
        try (Connection connection = source.getConnection()) {
            if (BorrowedConnection.isPostgres(connection)) {
                return BorrowedConnection.addressOf(connection);
            }
            String product = connection.getMetaData().getDatabaseProductName();
            if (product.equals("SQLite")) {
                return SqliteDialect.fileOf(connection);
            }
            throw new SQLException("a store needs SQLite, or PostgreSQL through its own JDBC driver, and this is "
                    + product + " through " + connection.getMetaData().getDriverName());
        } catch (SQLException e) {
            throw PostgresErrors.dataSourceFailure("the data source", e);
        }
    }
}
