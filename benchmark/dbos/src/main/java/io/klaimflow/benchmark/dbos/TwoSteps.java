package io.klaimflow.benchmark.dbos;

import dev.dbos.transact.txstep.JdbcStepFactory;
import dev.dbos.transact.workflow.Workflow;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** {@code in} and then {@code out}, each in one transaction with the record that it is done. */
public record TwoSteps(JdbcStepFactory steps) implements Mover {
    @Override
    @Workflow
    public void move(long id) throws SQLException {
        String field = steps.txStep(
                connection -> {
                    return take(connection, id);
                },
                "in");
        steps.txStep(
                connection -> {
                    put(connection, field);
                },
                "out");
    }

    private static String take(Connection connection, long id) throws SQLException {
        try (PreparedStatement delete =
                connection.prepareStatement("DELETE FROM space_main WHERE id = ? RETURNING tuple -> 0")) {
            delete.setLong(1, id);
            try (ResultSet row = delete.executeQuery()) {
                row.next();
                return row.getString(1);
            }
        }
    }

    private static void put(Connection connection, String field) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO space_s1 (tuple) VALUES (?::jsonb)")) {
            insert.setString(1, "[" + field + "]");
            insert.executeUpdate();
        }
    }
}
