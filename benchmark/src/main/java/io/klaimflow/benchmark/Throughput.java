package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;

/** How long a contender takes over a workload. */
record Throughput(Workload workload, Contender contender) implements Trial {
    @Override
    public String name() {
        return workload.name() + ", " + contender.name();
    }

    @Override
    public int items() {
        return workload.items();
    }

    @Override
    public Map<Quantity, Double> run(Database database, Klaim klaim)
            throws IOException, SQLException, InterruptedException {
        // The product makes the tables for every contender, so all meet the same constraints and indexes.
        klaim.drain(workload.program());
        double overhead = contender.overhead(workload, klaim);
        double whole = 0;
        for (Input input : workload.inputs()) {
            database.put(input);
            database.checkpoint();
            whole += contender.work(workload, database, klaim);
        }
        for (Expected result : workload.results()) {
            database.check(result);
        }
        double started = whole - overhead * workload.inputs().size();
        return started > 0
                ? Map.of(Quantity.WHOLE, whole, Quantity.STARTED, started, Quantity.RATE, items() / started)
                : Map.of(Quantity.WHOLE, whole);
    }
}
