package io.klaimflow.system.harness;

import io.klaimflow.testkit.Postgres;
import java.sql.Connection;
import java.sql.SQLException;

record PostgresDatabase(Postgres server, String url) implements Database {
    @Override
    public Connection connect() throws SQLException {
        return server.connect(url);
    }

    @Override
    public Backup backUp() {
        String copy = server.copyOf(url);
        return () -> server.restore(url, copy);
    }

    @Override
    public void wipe() {
        server.restore(url, server.newDatabase());
    }
}
