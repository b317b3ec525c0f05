package io.klaimflow.sql.sqlite;

import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.WriteListener;

/** Asks for the file's {@code data_version}, which each commit of another connection changes. */
final class SqliteListener implements WriteListener {
    private static final long POLL_MILLIS = 25;

    private final Session session;
    private long version;

    SqliteListener(Session session) {
        this.session = session;
    }

    @Override
    public void await(Runnable whenDeaf) throws InterruptedException {
        long seen = version;
        while ((version = session.singleLong("PRAGMA data_version")) == seen) {
            Thread.sleep(POLL_MILLIS);
        }
    }
}
