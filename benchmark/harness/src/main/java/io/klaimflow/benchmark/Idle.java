package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What the move costs while it has nothing to do. */
record Idle(Kind kind, Entrant entrant) implements Trial {
    private static final Duration SETTLING = Duration.ofSeconds(2);
    private static final Duration IDLING = Duration.ofSeconds(20);

    @Override
    public String name() {
        return entrant == Entrant.DIRECT ? "idle move" : "idle move, " + entrant.title;
    }

    @Override
    public String fixture() {
        return Workloads.standingMove().name();
    }

    /** A tuple before shows that the run is up, and one after that it still listens. */
    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        try (Rig rig = lab.filled(kind, Workloads.standingMove(), entrant);
                Child run = rig.klaim(Workloads.FIRST_FIELD, List.of())) {
            move(1, rig.store(), run);
            double idle = percent(rig.store(), run);
            move(2, rig.store(), run);
            rig.check(List.of(Expected.empty("main"), Workloads.moved(2)));
            return Map.of(Quantity.IDLE, idle);
        }
    }

    private static void move(int number, Database store, Child run)
            throws IOException, SQLException, InterruptedException {
        store.put(Workloads.keys(number, 1));
        run.runUntil(() -> store.count("s1") >= number);
    }

    /** The share of a core that the run and its database's backends use. */
    static double percent(Database store, Child run) throws IOException, SQLException, InterruptedException {
        run.keepRunning(SETTLING.toMillis());
        List<ProcessHandle> processes = new ArrayList<>(store.backends());
        processes.add(run.handle());
        double before = cpuSeconds(processes);
        Stopwatch stopwatch = new Stopwatch();
        run.keepRunning(IDLING.toMillis());
        return 100 * (cpuSeconds(processes) - before) / stopwatch.seconds();
    }

    private static double cpuSeconds(List<ProcessHandle> processes) {
        return processes.stream()
                .map(process -> process.info()
                        .totalCpuDuration()
                        .orElseThrow(() -> new TrialFailure("cannot read the CPU time of process " + process.pid())))
                .mapToDouble(time -> time.toNanos() / 1e9)
                .sum();
    }
}
