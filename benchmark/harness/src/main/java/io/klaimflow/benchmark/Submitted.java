package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/**
 * {@code klaim submit} to two workers of the cluster that {@code --nimbus} names.
 *
 * @param isDone a query that gives a row once the work is done, since a topology does not drain
 */
record Submitted(int lanes, String isDone) implements Contender {
    private static final long POLL_MILLIS = 100;

    @Override
    public String name() {
        return entrant().title + ", " + Product.spell(lanes);
    }

    @Override
    public Entrant entrant() {
        return Entrant.CLUSTER;
    }

    @Override
    public Timing work(Workload workload, Rig rig) throws IOException, SQLException, InterruptedException {
        String nimbus = "--nimbus=" + rig.tools().nimbus();
        try (Child submit =
                rig.command("submit", workload.program(), List.of(nimbus, "--workers=2", "--lanes=" + lanes))) {
            submit.await();
        }
        Stopwatch stopwatch = new Stopwatch();
        while (rig.store().column(isDone).isEmpty()
                && stopwatch.seconds() < rig.tools().patience().toSeconds()) {
            Thread.sleep(POLL_MILLIS);
        }
        Timing timing = Timing.of(stopwatch.seconds());
        try (Child stop = rig.command(List.of("stop", Rig.PROGRAM, nimbus), Map.of())) {
            stop.await();
        }
        return timing;
    }
}
