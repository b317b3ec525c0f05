package io.klaimflow.benchmark;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** The move as one writes it by hand. PostgreSQL gets two workers with {@code SKIP LOCKED}; SQLite has one writer and no such clause. */
record HandWorker(Kind kind) implements Contender {
    private static final int ROWS = 100;

    @Override
    public Entrant entrant() {
        return Entrant.WORKER;
    }

    @Override
    public Timing work(Workload workload, Rig rig) throws InterruptedException {
        int workers = kind == Kind.POSTGRES ? 2 : 1;
        Callable<Long> worker = () -> moveAll(rig.store());
        ExecutorService threads = Executors.newFixedThreadPool(workers);
        try {
            Stopwatch stopwatch = new Stopwatch();
            for (Future<Long> moved : threads.invokeAll(
                    Collections.nCopies(workers, worker), rig.tools().patience().toSeconds(), TimeUnit.SECONDS)) {
                moved.get();
            }
            return Timing.of(stopwatch.seconds());
        } catch (ExecutionException | CancellationException e) {
            throw new TrialFailure("a worker did not finish: " + e);
        } finally {
            threads.shutdownNow();
        }
    }

    private long moveAll(Database store) throws SQLException {
        boolean postgres = kind == Kind.POSTGRES;
        String claim = "DELETE FROM space_main WHERE id IN (SELECT id FROM space_main ORDER BY id LIMIT " + ROWS
                + (postgres ? " FOR UPDATE SKIP LOCKED" : "") + ") RETURNING tuple -> 0";
        String write = "INSERT INTO space_s1 (tuple) SELECT value FROM "
                + (postgres ? "jsonb_array_elements(?::jsonb)" : "json_each(?)");
        try (Connection connection = store.connect();
                PreparedStatement delete = connection.prepareStatement(claim);
                PreparedStatement insert = connection.prepareStatement(write)) {
            connection.setAutoCommit(false);
            long moved = 0;
            for (List<String> tuples = take(delete);
                    !tuples.isEmpty() && !Thread.interrupted();
                    tuples = take(delete)) {
                insert.setString(1, "[" + String.join(",", tuples) + "]");
                moved += insert.executeUpdate();
                connection.commit();
            }
            return moved;
        }
    }

    private static List<String> take(PreparedStatement delete) throws SQLException {
        List<String> tuples = new ArrayList<>();
        try (ResultSet rows = delete.executeQuery()) {
            while (rows.next()) {
                tuples.add("[" + rows.getString(1) + "]");
            }
        }
        return tuples;
    }
}
