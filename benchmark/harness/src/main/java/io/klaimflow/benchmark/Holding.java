package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** How fast tuples of other keys are moved while this many are held for one key. */
record Holding(Kind kind, int held, int others) implements Trial {
    @Override
    public String name() {
        return "move " + Workloads.number(others) + " by key while " + Workloads.number(held) + " are held";
    }

    @Override
    public Entrant entrant() {
        return Entrant.DIRECT;
    }

    @Override
    public Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException {
        Workload stuck = Workloads.stuck(held + 1);
        try (Rig rig = lab.filled(kind, stuck)) {
            rig.drain(stuck.program());
            rig.store().fill(Workloads.keys(1, others));
            rig.store().checkpoint();
            Timing timing = Product.direct(1).work(stuck, rig);
            rig.check(List.of(Expected.empty("main"), Workloads.moved(others).inOrder()));
            if (!rig.store().column("SELECT count(*) FROM klaim_held").equals(List.of(Integer.toString(held)))) {
                throw new TrialFailure("the tuples of the key that is in use are not all held");
            }
            return timing.figures(others);
        }
    }
}
