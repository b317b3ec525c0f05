package io.klaimflow.benchmark;

import io.klaimflow.testkit.Postgres;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A database of a local server. Closing drops it, so that autovacuum does not tidy it during a later trial. */
final class PostgresDatabase extends Database {
    private final Postgres server;

    PostgresDatabase(Postgres server, String url) throws SQLException {
        super(url, server.connect(url));
        this.server = server;
        // So that a floor's join or grouping need not spill to disk.
        execute("SET work_mem = '256MB'");
    }

    /** For a peer. */
    static String jdbcUrl(Database database) {
        URI uri = URI.create(database.url());
        return "jdbc:postgresql://" + uri.getHost() + ":" + uri.getPort() + uri.getPath() + "?user="
                + uri.getUserInfo();
    }

    @Override
    Connection connect() throws SQLException {
        return server.connect(url());
    }

    /** It ends the connections to this one. */
    @Override
    Database copy() throws SQLException {
        return new PostgresDatabase(server, server.copyOf(url()));
    }

    @Override
    String tupleOf(String fields) {
        return "jsonb_build_array(" + fields + ")";
    }

    @Override
    String field(int index) {
        return "tuple -> " + index;
    }

    @Override
    String series(int count) {
        return "generate_series(1::bigint, " + count + ") AS s (i)";
    }

    @Override
    String words(String text) {
        return "string_to_table(" + text + ", ' ') AS value";
    }

    /** Building an index takes less than keeping it up. The vacuum leaves nothing for autovacuum to do at a random time. */
    @Override
    void fill(Input input) throws SQLException {
        String table = "space_" + input.space();
        String indexes = " FROM pg_index WHERE NOT indisprimary AND indrelid = '" + table + "'::regclass";
        List<String> statements = column("SELECT 'DROP INDEX ' || indexrelid::regclass" + indexes);
        statements.add(insertion(input));
        statements.addAll(column("SELECT pg_get_indexdef(indexrelid)" + indexes));
        statements.add("VACUUM ANALYZE " + table);
        execute(statements.toArray(String[]::new));
    }

    @Override
    void checkpoint() throws SQLException {
        execute("CHECKPOINT");
    }

    @Override
    List<ProcessHandle> backends() throws SQLException {
        return column("""
                SELECT pid FROM pg_stat_activity
                WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid()""").stream()
                .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
                .toList();
    }

    @Override
    void drop() throws SQLException {
        try (Connection own = connect()) {
            // A Flink that is killed may leave some, and they would keep the database from being dropped.
            List<String> rollbacks = column(
                    own,
                    "SELECT 'ROLLBACK PREPARED ' || quote_literal(gid) FROM pg_prepared_xacts WHERE database = current_database()");
            execute(own, rollbacks.toArray(String[]::new));
        }
        URI uri = URI.create(url());
        try (Connection other = server.connect(uri.resolve("/postgres").toString())) {
            execute(other, "DROP DATABASE " + uri.getPath().substring(1) + " WITH (FORCE)");
        }
    }
}
