package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;

/** One measurement, which is one row of the report. */
interface Trial {
    /** Trials of the same name are the same, and scenarios share them. */
    String name();

    /** How many tuples or words it handles. */
    int items();

    /**
     * Sets up the empty database, measures, and checks the result.
     *
     * @throws Failure if the result is wrong
     */
    Map<Quantity, Double> run(Database database, Klaim klaim) throws IOException, SQLException, InterruptedException;
}
