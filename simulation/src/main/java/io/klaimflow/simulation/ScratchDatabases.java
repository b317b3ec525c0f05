package io.klaimflow.simulation;

import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Transaction;

/** Where a simulation's stores are. Closing removes them. */
interface ScratchDatabases extends AutoCloseable {
    /** The URL of a new, empty database. */
    String create();

    /** A stand-in for a user's table. */
    void createTable(String url, UserTable table);

    /** @param giveWay lets other threads go on, and is for a database whose reads do not see one snapshot */
    default Transaction duringRead(Transaction transaction, Runnable giveWay) {
        return transaction;
    }

    @Override
    void close();
}
