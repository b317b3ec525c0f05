package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A contender that works while a transaction from before its start keeps all that it deletes from being tidied away. */
record OldSnapshot(Contender contender) implements Contender {
    @Override
    public String name() {
        return contender.name() + ", under an old snapshot";
    }

    @Override
    public Entrant entrant() {
        return contender.entrant();
    }

    @Override
    public Timing work(Workload workload, Rig rig) throws IOException, SQLException, InterruptedException {
        String sample = "SELECT id FROM space_" + workload.taken().get(0) + " ORDER BY id LIMIT 1";
        try (Connection reader = rig.store().connect()) {
            reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            reader.setAutoCommit(false);
            Database.column(reader, sample);
            Timing timing = contender.work(workload, rig);
            if (Database.column(reader, sample).isEmpty()) {
                throw new TrialFailure("the snapshot did not stay open");
            }
            return timing;
        }
    }

    @Override
    public List<Expected> results(Workload workload) {
        return contender.results(workload);
    }
}
