package io.klaimflow.benchmark.dbos;

import dev.dbos.transact.DBOS;
import dev.dbos.transact.txstep.JdbcStepFactory;
import dev.dbos.transact.workflow.Workflow;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A step for each call, and one transaction that takes the order and puts its result. */
public record CallSteps(DBOS dbos, JdbcStepFactory steps, URI service, int calls) implements Mover {
    @Override
    @Workflow
    public void move(long id) throws SQLException {
        String receipt = "";
        for (long n = (id - 1) * calls + 1; n <= id * calls; n++) {
            long request = n;
            receipt = dbos.runStep(() -> call(request), "call");
        }
        String result = "[" + id * calls + "," + receipt + "]";
        steps.txStep(
                connection -> {
                    try (PreparedStatement finish = connection.prepareStatement(
                            "WITH taken AS (DELETE FROM space_orders WHERE id = ?) INSERT INTO space_done (tuple) VALUES (?::jsonb)")) {
                        finish.setLong(1, id);
                        finish.setString(2, result);
                        finish.executeUpdate();
                    }
                },
                "finish");
    }

    /** By the JDK's blocking client, which is the quicker of its two. */
    private String call(long request) {
        try {
            URLConnection connection = service.toURL().openConnection();
            connection.setDoOutput(true);
            connection.setRequestProperty("Idempotency-Key", "call-" + request);
            connection.getOutputStream().write(Long.toString(request).getBytes(StandardCharsets.UTF_8));
            try (InputStream reply = connection.getInputStream()) {
                return new String(reply.readAllBytes(), StandardCharsets.UTF_8);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
