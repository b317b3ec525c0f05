package io.klaimflow.benchmark;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** The work as plain SQL in one transaction. No tuple leaves the database. */
record Floor() implements Contender {

    @Override
    public Entrant entrant() {
        return Entrant.FLOOR;
    }

    @Override
    public boolean needsAllInput() {
        return true;
    }

    @Override
    public Timing work(Workload workload, Rig rig) throws SQLException {
        Database store = rig.target();
        List<String> statements = new ArrayList<>(List.of("BEGIN"));
        statements.addAll(workload.floor().apply(store));
        // Without a condition SQLite would drop the table's pages whole, which no consumer of a live space can do.
        workload.taken().forEach(space -> statements.add("DELETE FROM space_" + space + " WHERE id > 0"));
        statements.add("COMMIT");
        Stopwatch stopwatch = new Stopwatch();
        store.execute(statements.toArray(String[]::new));
        return Timing.of(stopwatch.seconds());
    }
}
