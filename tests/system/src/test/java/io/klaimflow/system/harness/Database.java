package io.klaimflow.system.harness;

import io.klaimflow.runtime.store.Copies;
import io.klaimflow.testkit.Postgres;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** A database as other programs and its administrator see it. */
public interface Database {
    enum Kind {
        SQLITE,
        POSTGRES
    }

    interface Backup {
        /** Puts the database back as it was. */
        void restore() throws IOException;
    }

    /** A new database on that server. */
    static Database on(Postgres server) {
        return new PostgresDatabase(server, server.newDatabase());
    }

    /** The database of the same name on that server, to which Klaimflow is given another URL. */
    static Database on(Postgres server, String url) {
        return new PostgresDatabase(server, url);
    }

    /** As {@code --store} takes it. */
    String url();

    /** What tells it from the others in a message: the end of its URL. */
    default String name() {
        return url().substring(url().lastIndexOf('/'));
    }

    /** In auto-commit mode. */
    Connection connect() throws SQLException;

    /** Copies the database, which nothing may be using. */
    Backup backUp() throws IOException;

    /** Leaves a new, empty database at the same URL. */
    void wipe() throws IOException;

    default void execute(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Runs any number of statements. */
    default void executeScript(String sql) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(sql);
        }
    }

    /** The first column of the query's first row. */
    default long number(String query) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getLong(1);
        }
    }

    /** The first column of the query's rows. */
    default List<String> column(String query) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    default long count(String space) throws SQLException {
        return number("SELECT count(*) FROM space_" + space);
    }

    /** So that nobody waits for the leases of a killed run's calls to end. */
    default void endLeases() throws SQLException {
        execute("UPDATE klaim_call SET due_ms = 0 WHERE lease_id IS NOT NULL");
    }

    /** As if the program's clocks had last been looked at then. */
    default void setClocks(Instant moment) throws SQLException {
        execute("UPDATE klaim_cursor SET reached = '" + moment.toEpochMilli() + "'");
    }

    /** As if that long had passed since each copy's last heartbeat as it takes for a killed one to count as gone. */
    default void ageHeartbeats() throws SQLException {
        execute("UPDATE klaim_copy SET beat_ms = beat_ms - " + Copies.SILENCE_MILLIS);
    }

    /** How many other clients of this PostgreSQL database meet a condition on {@code pg_stat_activity}. */
    default long sessions(String condition) throws SQLException {
        return number("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
                + " AND backend_type = 'client backend' AND pid <> pg_backend_pid() AND " + condition);
    }

    /** Runs two statements in one transaction of PostgreSQL. In between, it starts a command and lets that run into its locks. */
    default Result writeAround(Supplier<CompletableFuture<Result>> command, String first, String second)
            throws Exception {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute("BEGIN; " + first);
            CompletableFuture<Result> started = command.get();
            // A session looks for a deadlock only once, so after this the writer would be the victim.
            String hasLooked = "now() - query_start > 1.2 * current_setting('deadlock_timeout')::interval";
            Kafka.await("the command waits", () -> sessions("wait_event_type = 'Lock' AND " + hasLooked) > 0);
            statement.execute(second + "; COMMIT");
            return started.join();
        }
    }
}
