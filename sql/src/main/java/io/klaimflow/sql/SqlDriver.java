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
import io.klaimflow.sql.postgres.url.PostgresUrl;
import io.klaimflow.sql.sqlite.SqliteDialect;
import io.klaimflow.sql.store.InboxScripts;
import java.io.File;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import javax.sql.DataSource;

/** Opens a PostgreSQL URL or connection string, or else a path, which is a SQLite file. */
public final class SqlDriver implements Driver {
    /** What only looks like a file's name: a scheme or a port, NAME=VALUE, a query, a login, a {field}, or a variable that nothing has expanded. */
    private static final Pattern NO_PATH = Pattern.compile(
            "(?s)\\s*([\\w+.-]{2,}:|:memory:|[\\w ]+=|\\$[{\\w]|\\{[^/]*}\\z|[^/]*:[^/]*@).*|.*(://|\\?\\w+=).*");

    private static final Pattern SQLITE_URL = Pattern.compile("(?i)(jdbc:)?(sqlite3?(\\+\\w+)?|file):.*|[^:=]*\\?.*");

    private final Map<String, String> environment;
    private final ToLongFunction<Session> clock;
    private final boolean isDurable;

    /** The attached PostgreSQL data sources, by address. */
    private final Map<String, DataSource> dataSources = new ConcurrentHashMap<>();

    /** With this process's {@code PG*} variables. */
    public SqlDriver() {
        this(System.getenv());
    }

    public SqlDriver(Map<String, String> environment) {
        this.environment = environment;
        this.clock = Session::nowMillis;
        this.isDurable = true;
    }

    /** With a simulation's time in place of each database's, and no variables. Its SQLite files are scratch, and no commit waits for the disk. */
    public SqlDriver(LongSupplier clock) {
        this.environment = Map.of();
        this.clock = session -> clock.getAsLong();
        this.isDurable = false;
    }

    /** Whether the text is meant as a path. Any name is one behind {@code ./}, and so is the full path of a file that is there. */
    public static boolean isPath(String text) {
        return !NO_PATH.matcher(text).matches()
                || text.startsWith("./")
                || (text.startsWith("/") && text.contains("/./"))
                || (text.startsWith("/") && new File(text).exists());
    }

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
        return SqlStore.open(resolve(url), access, clock);
    }

    @Override
    public List<String> script(String url, List<Capture.Step> steps) {
        Dialect dialect = resolve(url);
        try (Session session = dialect.connect(false)) {
            return session.transact(Session.Mode.READ, reading -> new InboxScripts(dialect, reading).of(steps));
        }
    }

    private Dialect resolve(String url) {
        DataSource dataSource = dataSources.get(url);
        return dataSource == null ? dialect(url) : new PostgresDialect(url, dataSource);
    }

    Dialect dialect(String url) {
        if (PostgresUrl.isOne(url)) {
            return new PostgresDialect(PostgresUrl.parse(url, environment));
        }
        // The text is not quoted: nothing says where a password is in it.
        if (url.isBlank() || !isPath(url)) {
            throw new StoreException.Setup(
                    SQLITE_URL.matcher(url).matches()
                            ? "a SQLite file is given by its path alone, as in shop.db, with no scheme and no parameters"
                            : "a database is the path of a SQLite file, a URL that starts with postgres:// or jdbc:postgresql://, or libpq's host=HOST dbname=DATABASE",
                    null);
        }
        try {
            return new SqliteDialect(Path.of(url).toAbsolutePath().normalize(), isDurable);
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
