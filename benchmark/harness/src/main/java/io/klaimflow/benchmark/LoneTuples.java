package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;

/** How long a tuple takes through a run that has been idle, and how fast one connection can insert beside that run. */
record LoneTuples(Kind kind, Entrant entrant) implements Trial {
    private static final int TUPLES = 15;

    /** Long enough for a run to poll at its slowest. A seeded share of as much again is added, so that no rhythm is met. */
    private static final int IDLE_MILLIS = 500;

    private static final int INSERTS = 5000;
    private static final long LOOK_NANOS = 500_000;

    @Override
    public String name() {
        return "lone tuples and a writer, " + entrant.title;
    }

    @Override
    public String fixture() {
        return Workloads.standingMove().name();
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        try (Rig rig = lab.filled(kind, Workloads.standingMove(), entrant);
                Child run = rig.klaim(Workloads.FIRST_FIELD, List.of())) {
            Database store = rig.store();
            store.put(Workloads.keys(1, 1));
            run.runUntil(() -> store.count("s1") == 1);
            Random random = new Random(1);
            List<Double> millis = new ArrayList<>();
            for (int number = 2; number <= 1 + TUPLES; number++) {
                run.keepRunning(IDLE_MILLIS + random.nextInt(IDLE_MILLIS));
                store.put(Workloads.keys(number, 1));
                Stopwatch stopwatch = new Stopwatch();
                while (store.count("s1") < number) {
                    LockSupport.parkNanos(LOOK_NANOS);
                    run.keepRunning(0);
                }
                millis.add(1000 * stopwatch.seconds());
            }
            rig.check(List.of(Workloads.moved(1 + TUPLES).inOrder()));
            return Map.of(Quantity.P50, Results.median(millis), Quantity.RATE, writerRate(store));
        }
    }

    /** No trigger matches these tuples, so the run stays idle and keeps asking to be woken. */
    private static double writerRate(Database store) throws SQLException {
        try (Connection connection = store.connect();
                PreparedStatement insert =
                        connection.prepareStatement("INSERT INTO space_main (tuple) VALUES ('[1]')")) {
            Stopwatch stopwatch = new Stopwatch();
            for (int i = 0; i < INSERTS; i++) {
                insert.executeUpdate();
            }
            return INSERTS / stopwatch.seconds();
        }
    }
}
