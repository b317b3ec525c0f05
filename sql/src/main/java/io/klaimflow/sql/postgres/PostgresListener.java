package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.model.Space;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.WriteListener;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.postgresql.PGConnection;

/**
 * LISTEN and NOTIFY. A transaction that notifies takes a server-wide lock at its commit, so only the first insert after a listener
 * has asked does. The request is kept in a sequence, which is read and set without locks and outside any snapshot.
 */
record PostgresListener(Session session) implements WriteListener {
    static final String NAME = "klaim_wake";

    /** A writer that used the request up may have been rolled back. */
    private static final int RENEW_MILLIS = 5000;

    /** A transaction that has notified cannot be prepared, so nothing is sent on a server with two-phase commits. */
    private static final String FUNCTION = """
            DECLARE
              asked regclass := to_regclass(quote_ident(TG_TABLE_SCHEMA) || '.%1$s');
            BEGIN
              IF pg_sequence_last_value(asked) = 2 AND current_setting('max_prepared_transactions') = '0' THEN
                PERFORM setval(asked, 1), pg_notify('%1$s', '');
              END IF;
              RETURN NULL;
            END""".formatted(NAME);

    /** It runs with its owner's rights, so that a writer needs none but INSERT on the space. */
    static List<String> shared() {
        return List.of(
                "CREATE SEQUENCE " + NAME,
                "CREATE OR REPLACE FUNCTION " + NAME + "() RETURNS trigger LANGUAGE plpgsql"
                        + " SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS "
                        + PostgresDialect.literal(FUNCTION),
                "REVOKE ALL ON FUNCTION " + NAME + "() FROM PUBLIC");
    }

    static List<String> trigger(Space space) {
        String table = Identifiers.quotedTable(space);
        return List.of(
                "DROP TRIGGER IF EXISTS " + NAME + " ON " + table,
                "CREATE TRIGGER " + NAME + " AFTER INSERT ON " + table + " EXECUTE FUNCTION " + NAME + "()");
    }

    /** Behind a pooler, which makes up the process id that it announces, notifications would go to other clients. */
    static Optional<WriteListener> on(Session session) {
        if (session.isBorrowed()
                || session.singleLong("SELECT pg_backend_pid()")
                        != session.call(() -> driver(session).getBackendPID())) {
            return Optional.empty();
        }
        session.execute("LISTEN " + NAME);
        return Optional.of(new PostgresListener(session));
    }

    private static PGConnection driver(Session session) throws SQLException {
        return session.connection.unwrap(PGConnection.class);
    }

    @Override
    public void await(Runnable whenDeaf) throws InterruptedException {
        do {
            boolean isNew = session.transact(
                    Session.Mode.WRITE,
                    own -> own.hasRows("SELECT setval('" + NAME + "', 2) FROM " + NAME + " WHERE last_value <> 2"));
            if (isNew) {
                whenDeaf.run();
            }
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        } while (session.call(() -> driver(session).getNotifications(RENEW_MILLIS)).length == 0);
    }

    @Override
    public void abort() {
        try {
            session.connection.abort(Runnable::run);
        } catch (SQLException e) {
            // The wait then ends by its timeout.
        }
    }
}
