package io.klaimflow.benchmark;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A new, fully durable database for one trial, and a plain connection to it. */
abstract sealed class Database implements AutoCloseable permits SqliteDatabase, PostgresDatabase {
    private final String url;
    private final Connection connection;

    Database(String url, Connection connection) {
        this.url = url;
        this.connection = connection;
    }

    /** SQL for a tuple of these fields. */
    abstract String tupleOf(String fields);

    /** SQL for a table whose column {@code i} counts from 1 to {@code count}. */
    abstract String series(int count);

    /** Writes out what earlier work left in the log, so that the next does not pay for it. */
    abstract void checkpoint() throws SQLException;

    /** The server's processes that work for other connections to this database. */
    abstract List<ProcessHandle> backends() throws SQLException;

    /** As {@code --store} takes it. */
    final String url() {
        return url;
    }

    final void put(Input input) throws SQLException {
        execute("INSERT INTO space_" + input.space() + " (tuple) SELECT " + tupleOf(input.fields()) + " FROM "
                + series(input.count()));
    }

    final long count(String space) throws SQLException {
        return Long.parseLong(column("SELECT count(*) FROM space_" + space).get(0));
    }

    final void check(Expected expected) throws SQLException {
        expected.check(
                column("SELECT replace(CAST(tuple AS text), ' ', '') FROM space_" + expected.space() + " ORDER BY id"));
    }

    final void execute(String... statements) throws SQLException {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    final List<String> column(String query) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            while (rows.next()) {
                values.add(rows.getString(1));
            }
        }
        return values;
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
