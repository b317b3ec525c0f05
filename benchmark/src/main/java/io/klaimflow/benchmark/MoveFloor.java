package io.klaimflow.benchmark;

import java.sql.SQLException;

/** The move as plain SQL in one transaction. No tuple leaves the database. */
record MoveFloor() implements Contender {
    @Override
    public String name() {
        return "floor";
    }

    @Override
    public double work(Workload workload, Database database, Klaim klaim) throws SQLException {
        // Without a condition SQLite would drop the table's pages whole, which no consumer of a live space can do.
        String taken = " FROM space_main WHERE id <= " + workload.items();
        Stopwatch stopwatch = new Stopwatch();
        database.execute(
                "BEGIN",
                "INSERT INTO space_s1 (tuple) SELECT " + database.tupleOf("tuple -> 0") + taken + " ORDER BY id",
                "DELETE" + taken,
                "COMMIT");
        return stopwatch.seconds();
    }
}
