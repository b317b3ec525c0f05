package io.klaimflow.sql;

import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.testkit.Postgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An empty database, as another program sees it: through plain SQL. */
record Database(String url, Session.SqlCall<Connection> connector) {
    enum Kind {
        SQLITE,
        POSTGRES
    }

    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    /** Made on first use, so that SQLite's tests start no server. */
    private static final class Shared {
        static final String URL = Postgres.shared().newDatabase();
    }

    static Database sqlite(Path file) {
        return new Database(file.toString(), () -> DriverManager.getConnection("jdbc:sqlite:" + file.toUri()));
    }

    /** A schema of its own, which is quicker to make than a database. */
    static Database postgres() {
        String schema = "store" + SCHEMAS.incrementAndGet();
        Database database = new Database(Shared.URL + "?currentSchema=" + schema, () -> {
            Connection connection = Postgres.shared().connect(Shared.URL);
            connection.setSchema(schema);
            return connection;
        });
        database.execute("CREATE SCHEMA " + schema);
        return database;
    }

    Store open() {
        return new SqlDriver().open(url, Driver.Access.CREATE);
    }

    void execute(String... statements) {
        try (Connection connection = connector.call()) {
            for (String sql : statements) {
                execute(connection, sql);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Adds rows to {@code space_main}, spelled exactly so. */
    void insert(String... tuples) {
        execute(insertion(tuples));
    }

    static String insertion(String... tuples) {
        return Stream.of(tuples)
                .map(tuple -> "('" + tuple.replace("'", "''") + "')")
                .collect(Collectors.joining(", ", "INSERT INTO space_main (tuple) VALUES ", ""));
    }

    /** The first column of each row. */
    List<String> column(String sql) {
        try (Connection connection = connector.call();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (result.next()) {
                values.add(result.getString(1));
            }
            return values;
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }
}
