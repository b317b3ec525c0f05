package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;

/** The product on one lane, with its PostgreSQL behind a {@link DelayProxy}. */
record Distant(Workload workload) implements Trial {
    @Override
    public String name() {
        return workload.name() + ", 1 ms away";
    }

    @Override
    public Kind kind() {
        return Kind.POSTGRES;
    }

    @Override
    public Entrant entrant() {
        return Entrant.DIRECT;
    }

    @Override
    public String fixture() {
        return workload.name();
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        try (Rig rig = lab.filled(kind(), workload);
                DelayProxy proxy = new DelayProxy(rig.store())) {
            return proxy.addTrips(
                    new Throughput(kind(), workload, Product.direct(1)).on(rig.behind(proxy)), workload.items());
        }
    }
}
