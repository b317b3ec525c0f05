package io.klaimflow.api;

import io.klaimflow.testkit.Postgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;
import org.sqlite.SQLiteDataSource;

/** An empty database, and the two ways to it. */
record Database(String url, DataSource source) {
    enum Kind {
        SQLITE,
        POSTGRES;

        Database create(Path folder) {
            return this == SQLITE ? sqlite(folder.resolve("a store " + COUNT.incrementAndGet() + ".db")) : postgres();
        }
    }

    private static final AtomicInteger COUNT = new AtomicInteger();

    /** Made on first use, so that SQLite's tests start no server. */
    private static final class Shared {
        static final String URL = Postgres.shared().newDatabase();
    }

    private static Database sqlite(Path file) {
        SQLiteDataSource source = new SQLiteDataSource();
        source.setUrl("jdbc:sqlite:" + file);
        source.setBusyTimeout(30_000);
        return new Database(file.toString(), source);
    }

    /** A schema of its own, which is quicker to make than a database. */
    static Database postgres() {
        String schema = "store" + COUNT.incrementAndGet();
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(Shared.URL.replace("postgres://postgres@", "jdbc:postgresql://"));
        source.setUser("postgres");
        source.setCurrentSchema(schema);
        Database database = new Database(Shared.URL + "?currentSchema=" + schema, source);
        database.execute("CREATE SCHEMA " + schema);
        return database;
    }

    /** With auto-commit off. */
    Connection begin() throws SQLException {
        Connection connection = source.getConnection();
        connection.setAutoCommit(false);
        return connection;
    }

    void execute(String sql) {
        try (Connection connection = source.getConnection()) {
            execute(connection, sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    String value(String query) throws SQLException {
        try (Connection connection = source.getConnection()) {
            return value(connection, query);
        }
    }

    /** The first column of the first row. */
    static String value(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getString(1);
        }
    }
}
