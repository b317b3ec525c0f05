package io.klaimflow.benchmark;

import io.klaimflow.testkit.Postgres;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;

/** A database of a local server. Closing drops it, so that autovacuum does not tidy it during a later trial. */
final class PostgresDatabase extends Database {
    private final Postgres server;

    PostgresDatabase(Postgres server, String url) throws SQLException {
        super(url, server.connect(url));
        this.server = server;
    }

    @Override
    String tupleOf(String fields) {
        return "jsonb_build_array(" + fields + ")";
    }

    @Override
    String series(int count) {
        return "generate_series(1, " + count + ") AS s (i)";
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
    public void close() throws SQLException {
        super.close();
        URI uri = URI.create(url());
        try (Connection connection = server.connect(uri.resolve("/postgres").toString());
                Statement statement = connection.createStatement()) {
            statement.execute("DROP DATABASE " + uri.getPath().substring(1) + " WITH (FORCE)");
        }
    }
}
