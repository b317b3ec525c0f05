package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;

/** How long a contender takes over a workload. */
record Throughput(Kind kind, Workload workload, Contender contender) implements Trial {
    @Override
    public String name() {
        return workload.name() + ", " + contender.name();
    }

    @Override
    public Entrant entrant() {
        return contender.entrant();
    }

    @Override
    public String fixture() {
        return workload.name();
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        try (Rig rig = lab.filled(kind, workload, entrant())) {
            return on(rig);
        }
    }

    Map<Quantity, Double> on(Rig rig) throws IOException, SQLException, InterruptedException {
        Timing timing = Timing.of(0);
        for (Input late : workload.lateInputs()) {
            if (!contender.needsAllInput()) {
                timing = timing.plus(contender.work(workload, rig));
            }
            rig.store().fill(late);
            rig.store().checkpoint();
        }
        timing = timing.plus(contender.work(workload, rig));
        rig.check(contender.results(workload));
        return timing.figures(workload.items());
    }
}
