package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** {@code klaim run --drain}. */
record Product(Entrant entrant, int lanes, List<String> flags) implements Contender {
    static Product direct(int lanes) {
        return new Product(Entrant.DIRECT, lanes, List.of());
    }

    static Product release(int lanes) {
        return new Product(Entrant.RELEASE, lanes, List.of());
    }

    static Product storm(int lanes) {
        return new Product(Entrant.STORM, lanes, List.of("--engine", "storm"));
    }

    /** It gets few tuples, and its batches are small so that there are enough of them to time. */
    static Product design2013() {
        return new Product(
                Entrant.DESIGN2013,
                1,
                List.of("--no-fuse", "--guarantee", "at-least-once", "--checkpoint", "tuple", "--batch", "50"));
    }

    @Override
    public String name() {
        return entrant.title + ", " + spell(lanes);
    }

    static String spell(int lanes) {
        return lanes == 1 ? "1 lane" : lanes + " lanes";
    }

    @Override
    public Timing work(Workload workload, Rig rig) throws IOException, SQLException, InterruptedException {
        List<String> all = new ArrayList<>(flags);
        all.addAll(workload.flags());
        all.addAll(List.of("--lanes", Integer.toString(lanes), "--drain"));
        Batches batches = new Batches(read(rig.store()));
        try (Child run = rig.klaim(workload.program(), all)) {
            while (!run.endsWithin(Batches.POLL_MILLIS)) {
                batches.see(read(rig.store()), run.seconds());
            }
            double whole = run.seconds();
            batches.see(read(rig.store()), whole);
            return new Timing(whole, batches.seconds());
        }
    }

    private static Batches.Count read(Database store) throws SQLException {
        String[] sums = store.column("SELECT sum(txid) || ' ' || sum(retired) FROM klaim_stream")
                .get(0)
                .split(" ", -1);
        return new Batches.Count(Long.parseLong(sums[0]), Long.parseLong(sums[1]));
    }

    @Override
    public List<Expected> results(Workload workload) {
        return workload.results().stream()
                .map(result -> lanes == 1 && workload.keepsOrder() ? result.inOrder() : result)
                .toList();
    }
}
