package io.klaimflow.benchmark;

import java.io.IOException;
import java.util.List;

/**
 * One of the jobs of the module {@code flink}.
 *
 * @param job emit, cross or latency
 */
record Flink(String job) implements Contender {

    @Override
    public Entrant entrant() {
        return Entrant.FLINK;
    }

    @Override
    public Timing work(Workload workload, Rig rig) throws IOException, InterruptedException {
        try (Child run = start(rig, workload.items())) {
            return run.awaitTiming();
        }
    }

    Child start(Rig rig, int tuples) throws IOException {
        return rig.peer(
                "flink",
                job,
                PostgresDatabase.jdbcUrl(rig.store()),
                PostgresDatabase.jdbcUrl(rig.target()),
                Integer.toString(tuples),
                rig.folder().toString());
    }

    /** It deletes nothing. */
    @Override
    public List<Expected> results(Workload workload) {
        return workload.results().stream()
                .filter(result -> !workload.taken().contains(result.space()))
                .toList();
    }
}
