package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;

/**
 * How long a tuple takes to show in {@code s1}, while one is due each millisecond. Its time runs from when it is due, so a
 * contender that holds up the writer pays for that too.
 *
 * @param entrant either engine, Flink, or the floor, for which the writer inserts the results itself
 */
record Latency(Kind kind, Entrant entrant) implements Trial {
    private static final long GAP_NANOS = 1_000_000;
    private static final long LOOK_NANOS = 1_000_000;
    private static final int UNTIMED = 2_000;
    private static final int TUPLES = UNTIMED + 6_000;

    private interface Guard {
        void check() throws IOException, InterruptedException;
    }

    @Override
    public String name() {
        return "latency, " + entrant.title;
    }

    @Override
    public String fixture() {
        return Workloads.standingMove().name();
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        try (Rig rig = lab.filled(kind, Workloads.standingMove(), entrant)) {
            Database store = rig.store();
            if (entrant == Entrant.FLOOR) {
                store.put(input(1, 1));
                return measure(store, () -> {});
            }
            try (Child run = start(rig)) {
                // The first tuple shows that it is up.
                store.put(input(1, 1));
                run.runUntil(() -> store.count("s1") > 0);
                Map<Quantity, Double> figures = measure(store, () -> run.keepRunning(0));
                if (entrant != Entrant.FLINK) {
                    store.check(Expected.empty("main"));
                }
                return figures;
            }
        }
    }

    private Child start(Rig rig) throws IOException {
        return entrant == Entrant.FLINK
                ? new Flink("latency").start(rig, TUPLES)
                : rig.klaim(Workloads.FIRST_FIELD, List.of("--engine", entrant == Entrant.STORM ? "storm" : "direct"));
    }

    private Input input(int first, int count) {
        return entrant == Entrant.FLOOR
                ? new Input("s1", count, "'key' || (i + " + (first - 1) + ")")
                : Workloads.keys(first, count);
    }

    private Map<Quantity, Double> measure(Database store, Guard guard)
            throws IOException, SQLException, InterruptedException {
        try (Connection connection = store.connect()) {
            long startNanos = System.nanoTime();
            FutureTask<Integer> writing = new FutureTask<>(() -> write(store, connection, startNanos));
            Thread writer = new Thread(writing, "writer");
            writer.start();
            try {
                double[] millis = watch(store, startNanos, () -> {
                    guard.check();
                    requireNotFailed(writing);
                });
                store.check(Workloads.moved(TUPLES).inOrder());
                double[] timed = Arrays.copyOfRange(millis, UNTIMED + 1, TUPLES + 1);
                return Map.of(Quantity.P50, percentile(timed, 50), Quantity.P99, percentile(timed, 99));
            } finally {
                writer.interrupt();
                writer.join();
            }
        }
    }

    /** Commits each tuple when it is due, and together with it any others that are overdue. */
    private int write(Database store, Connection connection, long startNanos) throws SQLException {
        int written = 1;
        while (written < TUPLES && !Thread.interrupted()) {
            LockSupport.parkNanos(GAP_NANOS - (System.nanoTime() - startNanos) % GAP_NANOS);
            int due = (int) Math.min(TUPLES, (System.nanoTime() - startNanos) / GAP_NANOS);
            if (due > written) {
                Database.execute(connection, store.insertion(input(written + 1, due - written)));
                written = due;
            }
        }
        return written;
    }

    /** The milliseconds of each tuple, by its number. */
    private static double[] watch(Database store, long startNanos, Guard guard)
            throws IOException, SQLException, InterruptedException {
        double[] millis = new double[TUPLES + 1];
        try (Connection connection = store.connect();
                PreparedStatement news =
                        connection.prepareStatement("SELECT id, tuple FROM space_s1 WHERE id > ? ORDER BY id")) {
            long lastId = 0;
            for (int seen = 0; seen < TUPLES; ) {
                LockSupport.parkNanos(LOOK_NANOS);
                guard.check();
                news.setLong(1, lastId);
                try (ResultSet rows = news.executeQuery()) {
                    long nanos = System.nanoTime() - startNanos;
                    for (; rows.next(); seen++) {
                        lastId = rows.getLong(1);
                        int number = Math.min(TUPLES, Expected.firstNumber(rows.getString(2)));
                        millis[number] = (nanos - number * GAP_NANOS) / 1e6;
                    }
                }
            }
        }
        return millis;
    }

    private static void requireNotFailed(FutureTask<Integer> writing) throws InterruptedException {
        try {
            if (writing.isDone()) {
                writing.get();
            }
        } catch (ExecutionException e) {
            throw new TrialFailure("the writer failed: " + e.getCause());
        }
    }

    /** By nearest rank. */
    static double percentile(double[] values, int percent) {
        return Arrays.stream(values).sorted().toArray()[(values.length * percent + 99) / 100 - 1];
    }
}
