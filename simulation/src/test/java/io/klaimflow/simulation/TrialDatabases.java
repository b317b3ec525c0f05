package io.klaimflow.simulation;

import java.sql.Connection;
import java.sql.SQLException;

/** Scratch databases that a test can also look into and put back. */
interface TrialDatabases extends ScratchDatabases {
    Connection connect(String url) throws SQLException;

    /** Copies a database that nobody is connected to, and gives what puts the copy back. */
    Runnable backUp(String url);
}
