package io.klaimflow.benchmark;

import java.io.IOException;
import java.sql.SQLException;

/** A way to do a workload: the product with some flags, or something to hold it against. */
interface Contender {
    String name();

    /** Works off the input, which is in its space by now, and gives the seconds that it took in all. */
    double work(Workload workload, Database database, Klaim klaim)
            throws IOException, SQLException, InterruptedException;

    /** The seconds of each {@link #work} that go to starting and stopping. It is asked while there is no input. */
    default double overhead(Workload workload, Klaim klaim) throws IOException, InterruptedException {
        return 0;
    }
}
