package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;
import java.util.List;

/** A way to do a workload: the product with some flags, or something to hold it against. */
interface Contender {
    default String name() {
        return entrant().title;
    }

    Entrant entrant();

    /** Works off the input, which is in its spaces by now. */
    Timing work(Workload workload, Rig rig) throws IOException, SQLException, InterruptedException;

    /** What must be in the spaces afterwards. */
    default List<Expected> results(Workload workload) {
        return workload.results();
    }

    /** Whether it leaves the work for when the late input is there too. */
    default boolean needsAllInput() {
        return false;
    }
}
