package io.klaimflow.cluster;

import io.klaimflow.testkit.Postgres;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** One database. Each call connects anew, so it outlives its server's restarts. */
record Database(Postgres server, String url) {
    static Database on(Postgres server) {
        return new Database(server, server.newDatabase());
    }

    String urlWith(String password) {
        return url.replace("@", ":" + password + "@");
    }

    /** All statements are one transaction. */
    void execute(String sql) throws SQLException {
        try (Connection connection = server.connect(url);
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    long number(String query) throws SQLException {
        try (Connection connection = server.connect(url);
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            rows.next();
            return rows.getLong(1);
        }
    }

    long count(String rows) throws SQLException {
        return number("SELECT count(*) FROM " + rows);
    }
}
