package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A new, fully durable database for one trial, and a plain connection to it. */
abstract sealed class Database implements AutoCloseable permits SqliteDatabase, PostgresDatabase {
    private static final int PAGE_ROWS = 50_000;

    private final String url;
    private final Connection connection;

    Database(String url, Connection connection) {
        this.url = url;
        this.connection = connection;
    }

    /** Another connection in auto-commit mode, which the caller closes. */
    abstract Connection connect() throws SQLException;

    /** A database of its own with the same content. */
    abstract Database copy() throws IOException, SQLException;

    /** SQL for a tuple of these fields. */
    abstract String tupleOf(String fields);

    /** SQL for a field of the column {@code tuple}, as {@link #tupleOf} takes it. */
    abstract String field(int index);

    /** SQL for a table whose column {@code i} counts from 1 to {@code count}. */
    abstract String series(int count);

    /** SQL for a table whose column {@code value} has each word of the text. */
    abstract String words(String text);

    /** {@link #put} for a large input, while nothing else uses the database. */
    abstract void fill(Input input) throws SQLException;

    /** Writes out what earlier work left in the log, so that the next does not pay for it. */
    abstract void checkpoint() throws SQLException;

    /** The server's processes that work for other connections to this database. */
    abstract List<ProcessHandle> backends() throws SQLException;

    /** Removes the database, once its connection is closed. */
    abstract void drop() throws IOException, SQLException;

    /** As {@code --store} takes it. */
    final String url() {
        return url;
    }

    final String insertion(Input input) {
        return "INSERT INTO space_" + input.space() + " (tuple) SELECT " + tupleOf(input.fields()) + " FROM "
                + series(input.count());
    }

    final void put(Input input) throws SQLException {
        execute(insertion(input));
    }

    final long count(String space) throws SQLException {
        return Long.parseLong(column("SELECT count(*) FROM space_" + space).get(0));
    }

    final void check(Expected expected) throws SQLException {
        Expected.Check check = expected.check();
        String source = expected.columns().isEmpty()
                ? "tuple FROM space_" + expected.space()
                : tupleOf(expected.columns()) + " FROM " + expected.space();
        try (PreparedStatement page =
                connection.prepareStatement("SELECT id, " + source + " WHERE id > ? ORDER BY id LIMIT " + PAGE_ROWS)) {
            long lastId = 0;
            long afterId;
            do {
                afterId = lastId;
                page.setLong(1, afterId);
                try (ResultSet rows = page.executeQuery()) {
                    while (rows.next()) {
                        lastId = rows.getLong(1);
                        check.next(rows.getString(2).replace(" ", ""));
                    }
                }
            } while (lastId > afterId);
        }
        check.end();
    }

    final void execute(String... statements) throws SQLException {
        execute(connection, statements);
    }

    static void execute(Connection connection, String... statements) throws SQLException {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    final List<String> column(String query) throws SQLException {
        return column(connection, query);
    }

    static List<String> column(Connection connection, String query) throws SQLException {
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
    public final void close() throws IOException, SQLException {
        connection.close();
        drop();
    }
}
