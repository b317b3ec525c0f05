package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Map;

/** One measurement, which is one row of the report. */
interface Trial {
    /** Trials of the same name and kind are the same, and scenarios share them. */
    String name();

    Kind kind();

    Entrant entrant();

    /** Trials with the same name for this start from the same database, and are cheapest one after the other. */
    default String fixture() {
        return name();
    }

    /**
     * Sets up, measures, and checks the result.
     *
     * @throws TrialFailure if the result is wrong
     */
    Map<Quantity, Double> run(Lab lab) throws IOException, SQLException, InterruptedException;

    default String label() {
        return kind().title + ", " + name();
    }
}
