package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** What a running program costs while this many orders wait, and how long it takes to wake a thousand more. */
record Waking(Kind kind, int waiting) implements Trial {
    private static final int WOKEN = 1_000;

    /** The first round is not timed: it shows that the run is up, and the second ends the pause of an idle run. */
    private static final int UNTIMED_ROUNDS = 2;

    private static final int ROUNDS = UNTIMED_ROUNDS + 5;

    @Override
    public String name() {
        return "wake " + Workloads.number(WOKEN) + " while " + Workloads.number(waiting) + " wait";
    }

    @Override
    public Entrant entrant() {
        return Entrant.DIRECT;
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        Workload unpaid = Workloads.unpaid(orders());
        try (Rig rig = lab.filled(kind, unpaid)) {
            // In a process of its own, or the larger trial would wake its orders with a warmer JVM.
            rig.drain(unpaid.program());
            rig.check(unpaid.results());
            rig.store().checkpoint();
            try (Child run = rig.klaim(unpaid.program(), List.of())) {
                return measure(rig.store(), run);
            }
        }
    }

    private Map<Quantity, Double> measure(Database store, Child run)
            throws IOException, SQLException, InterruptedException {
        wake(0, store, run);
        double idle = Idle.percent(store, run);
        List<Double> seconds = new ArrayList<>();
        for (int round = 1; round < ROUNDS; round++) {
            seconds.add(wake(round, store, run));
        }
        store.check(Expected.empty("payments"));
        store.check(Expected.of(
                "shipped", () -> IntStream.rangeClosed(1, ROUNDS * WOKEN).map(i -> i * stride()), Workloads::shipment));
        if (!store.column("SELECT count(*) FROM klaim_waiter").equals(List.of(Integer.toString(waiting)))) {
            throw new TrialFailure("the orders that were not paid do not all wait");
        }
        return Map.of(
                Quantity.STARTED,
                Results.median(seconds.subList(UNTIMED_ROUNDS - 1, seconds.size())),
                Quantity.IDLE,
                idle);
    }

    private int orders() {
        return waiting + ROUNDS * WOKEN;
    }

    /** The paid orders are this far apart, so that each round reaches across all that wait. */
    private int stride() {
        return orders() / (ROUNDS * WOKEN);
    }

    /** The seconds from before the payments' INSERT until all their shipments can be seen. */
    private double wake(int round, Database store, Child run) throws IOException, SQLException, InterruptedException {
        Stopwatch stopwatch = new Stopwatch();
        store.put(Workloads.payments(WOKEN, "(i * " + ROUNDS + " - " + round + ") * " + stride()));
        run.runUntil(() -> store.count("shipped") >= (round + 1L) * WOKEN);
        return stopwatch.seconds();
    }
}
