package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What a running program costs while this many orders wait, and how long it takes to wake a thousand more. */
record Waiting(int waiting) implements Trial {
    private static final int WOKEN = 1_000;

    /** The first round is not timed: it shows that the run is up, and the second ends the pause of an idle run. */
    private static final int UNTIMED_ROUNDS = 2;

    private static final int ROUNDS = UNTIMED_ROUNDS + 5;
    private static final Duration SETTLING = Duration.ofSeconds(2);
    private static final Duration IDLING = Duration.ofSeconds(8);
    private static final long POLL_MILLIS = 3;

    @Override
    public String name() {
        return "wake " + Workload.number(WOKEN) + " while " + Workload.number(waiting) + " wait";
    }

    @Override
    public int items() {
        return WOKEN;
    }

    @Override
    public Map<Quantity, Double> run(Database database, Klaim klaim)
            throws IOException, SQLException, InterruptedException {
        klaim.drain(Workload.JOIN);
        database.put(Workload.orders(orders()));
        // In a process of its own, or the larger trial would wake its orders with a warmer JVM.
        klaim.drain(Workload.JOIN);
        database.check(Expected.empty("orders"));
        database.checkpoint();

        Process run = klaim.start(Workload.JOIN);
        try {
            wake(0, database, klaim, run);
            double idle = idlePercent(database, run);
            List<Double> seconds = new ArrayList<>();
            for (int round = 1; round < ROUNDS; round++) {
                seconds.add(wake(round, database, klaim, run));
            }
            database.check(Expected.empty("payments"));
            database.check(new Expected("shipped", ROUNDS * WOKEN, false, i -> Workload.shipment(i * stride())));
            return Map.of(
                    Quantity.STARTED,
                    Results.median(seconds.subList(UNTIMED_ROUNDS - 1, seconds.size())),
                    Quantity.IDLE,
                    idle);
        } finally {
            run.destroyForcibly().waitFor();
        }
    }

    private int orders() {
        return waiting + ROUNDS * WOKEN;
    }

    /** The paid orders are this far apart, so that each round reaches across all that wait. */
    private int stride() {
        return orders() / (ROUNDS * WOKEN);
    }

    /** The seconds from before the payments' INSERT until all their shipments can be seen. */
    private double wake(int round, Database database, Klaim klaim, Process run)
            throws IOException, SQLException, InterruptedException {
        Stopwatch stopwatch = new Stopwatch();
        database.put(Workload.payments(WOKEN, "(i * " + ROUNDS + " - " + round + ") * " + stride()));
        while (database.count("shipped") < (round + 1L) * WOKEN) {
            if (!run.isAlive() || stopwatch.seconds() > klaim.patience().toSeconds()) {
                throw klaim.failure("did not ship the orders that were paid");
            }
            Thread.sleep(POLL_MILLIS);
        }
        return stopwatch.seconds();
    }

    private static double idlePercent(Database database, Process run) throws SQLException, InterruptedException {
        Thread.sleep(SETTLING.toMillis());
        List<ProcessHandle> processes = new ArrayList<>(database.backends());
        processes.add(run.toHandle());
        double before = cpuSeconds(processes);
        Stopwatch stopwatch = new Stopwatch();
        Thread.sleep(IDLING.toMillis());
        return 100 * (cpuSeconds(processes) - before) / stopwatch.seconds();
    }

    private static double cpuSeconds(List<ProcessHandle> processes) {
        return processes.stream()
                .map(process -> process.info()
                        .totalCpuDuration()
                        .orElseThrow(() -> new Failure("cannot read the CPU time of process " + process.pid())))
                .mapToDouble(time -> time.toNanos() / 1e9)
                .sum();
    }
}
