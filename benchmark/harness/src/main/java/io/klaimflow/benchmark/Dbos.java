package io.klaimflow.benchmark;

import java.io.IOException;

/** The move as a DBOS workflow for each tuple. */
record Dbos() implements Contender {

    @Override
    public Entrant entrant() {
        return Entrant.DBOS;
    }

    @Override
    public Timing work(Workload workload, Rig rig) throws IOException, InterruptedException {
        try (Child run = rig.peer("dbos", PostgresDatabase.jdbcUrl(rig.store()), Integer.toString(workload.items()))) {
            return run.awaitTiming();
        }
    }
}
