package io.klaimflow.sql.schema;

import io.klaimflow.runtime.model.Space;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Session;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** The tables that every store has. */
public final class Schema {
    public static final int FORMAT = 1 + Migration.ALL.size();

    private Schema() {}

    /** The store's format, if the database has a store. One that is newer than this release is refused. */
    static OptionalLong format(Dialect dialect, Session session) {
        if (!dialect.exists(session, "klaim_store")) {
            return OptionalLong.empty();
        }
        // The format is read alone, since it is the one column that every format has.
        long format = session.firstLong("SELECT format FROM klaim_store")
                .orElseThrow(() -> session.refusal("the store is damaged: klaim_store is empty"));
        if (format < 1 || format > FORMAT) {
            throw session.refusal("the store has format " + format + ", and this version knows only formats 1 to "
                    + FORMAT + "; use a newer Klaimflow");
        }
        return OptionalLong.of(format);
    }

    /** The store's id, if the database has a store. One of another format is refused. */
    public static Optional<String> storeId(Dialect dialect, Session session) {
        long format = format(dialect, session).orElse(0);
        if (format > 0 && format < FORMAT) {
            throw session.refusal("the store has format " + format
                    + ", and only a command that writes to it, such as `klaim run` or `klaim put`, migrates it to format "
                    + FORMAT + ". Earlier releases cannot use it after that, so upgrade all of its users together");
        }
        return format == 0 ? Optional.empty() : session.first("SELECT id FROM klaim_store", row -> row.getString(1));
    }

    /** Brings the store to this release's format, if there is one. Of two processes that try, the second finds the work done. */
    public static void migrate(Dialect dialect, Session session) {
        long seen = session.transact(Session.Mode.READ, reader -> format(dialect, reader))
                .orElse(FORMAT);
        for (long from = seen; from < FORMAT; from++) {
            int index = (int) from - 1;
            session.transact(Session.Mode.DDL, definer -> {
                if (format(dialect, definer).orElse(0) == index + 1) {
                    dialect.alter(definer, () -> Migration.ALL.get(index).apply(dialect, definer));
                    definer.update("UPDATE klaim_store SET format = ?", index + 2);
                }
                return true;
            });
        }
    }

    /** Makes a store, and gives its id. */
    public static String create(Dialect dialect, Session session) {
        tables(dialect.syntax()).forEach(session::execute);
        MigrationTo2.newTables(dialect.syntax()).forEach(session::execute);
        dialect.createSpace(session, Space.FRESH);
        dialect.leaveUncompressed(session, "klaim_journal", "payload");
        dialect.leaveUncompressed(session, "klaim_history", "segments");
        dialect.completeSchema(session);
        String id = UUID.randomUUID().toString();
        session.update("INSERT INTO klaim_store (format, id) VALUES (?, ?)", FORMAT, id);
        return id;
    }

    private static List<String> tables(Dialect.Syntax syntax) {
        String text = syntax.text() + " NOT NULL";
        String instance = "program " + text + ", instance_id bigint NOT NULL, parent " + syntax.text() + ", text_id "
                + text + ", step integer NOT NULL, bindings " + text + ", shared " + syntax.text() + ", instance_state "
                + text + ", operands " + syntax.text() + ", history " + syntax.text() + ", retries integer";
        return List.of(
                "CREATE TABLE klaim_store (format integer NOT NULL, id " + text + ")",
                "CREATE TABLE klaim_space (name " + syntax.text() + " PRIMARY KEY)",
                "CREATE TABLE klaim_text (program " + text + ", id " + text + ", source " + syntax.bytes()
                        + " NOT NULL, PRIMARY KEY (program, id))",
                "CREATE TABLE klaim_plan (program " + text + ", id " + text + ", saved bigint NOT NULL, json " + text
                        + ", PRIMARY KEY (program, id))",
                "CREATE TABLE klaim_pause (program " + syntax.text() + " PRIMARY KEY)",
                "CREATE TABLE klaim_meter (program " + text + ", stage_id " + text + ", name " + text
                        + ", total bigint NOT NULL, PRIMARY KEY (program, stage_id, name))",
                "CREATE TABLE klaim_attempt (id " + syntax.lastingSerial() + ", program " + text
                        + ", is_notable integer NOT NULL, json " + text + ")",
                "CREATE INDEX klaim_attempt_by_program ON klaim_attempt (program, is_notable, id)",
                "CREATE TABLE klaim_started (program " + text + ", process " + text
                        + ", PRIMARY KEY (program, process))",
                "CREATE TABLE klaim_generation (program " + text + ", store " + text
                        + ", generation bigint NOT NULL, PRIMARY KEY (program, store))",
                "CREATE TABLE klaim_stream (id " + syntax.text() + " PRIMARY KEY, program " + text + ", flow " + text
                        + ", lane integer NOT NULL, holding_plan " + text + ", epoch bigint NOT NULL, phase " + text
                        + ", txid bigint NOT NULL, token bigint NOT NULL, done integer NOT NULL,"
                        + " retired bigint NOT NULL, retired_token bigint NOT NULL, UNIQUE (program, flow, lane))",
                "CREATE TABLE klaim_progress (stream " + text + ", stage " + text + ", program " + text
                        + ", source_store " + text
                        + ", epoch bigint NOT NULL, txid bigint NOT NULL, token bigint NOT NULL,"
                        + " done integer NOT NULL, total integer NOT NULL, unconfirmed integer NOT NULL,"
                        + " onward_token bigint NOT NULL, PRIMARY KEY (stream, stage))",
                "CREATE TABLE klaim_journal (stream " + text + ", stage " + text
                        + ", txid bigint NOT NULL, part integer NOT NULL, token bigint NOT NULL,"
                        + " previous_token bigint NOT NULL, payload " + syntax.bytes()
                        + " NOT NULL, PRIMARY KEY (stream, stage, txid, part))",
                "CREATE TABLE klaim_ready (id " + syntax.serial() + ", " + instance + ")",
                "CREATE INDEX klaim_ready_by_program ON klaim_ready (program, " + Session.INDEXED_ID + ")",
                "CREATE TABLE klaim_waiter (id " + syntax.lastingSerial() + ", since_ms bigint NOT NULL, " + instance
                        + ")",
                "CREATE TABLE klaim_arrival (id " + syntax.lastingSerial() + ", program " + text + ", space " + text
                        + ", first_row bigint NOT NULL, last_row bigint NOT NULL, growing integer NOT NULL DEFAULT 0)",
                "CREATE INDEX klaim_arrival_by_program ON klaim_arrival (program, " + Session.INDEXED_ID + ")",
                "CREATE TABLE klaim_call (id " + syntax.lastingSerial() + ", service " + text + ", state " + text
                        + ", due_ms bigint NOT NULL, lease_id bigint, failures integer NOT NULL DEFAULT 0, " + instance
                        + ")",
                "CREATE INDEX klaim_call_by_due ON klaim_call (program, service, due_ms, id)",
                "CREATE TABLE klaim_cursor (program " + text + ", locality " + text + ", reached " + text
                        + ", PRIMARY KEY (program, locality))",
                "CREATE TABLE klaim_dead (id " + syntax.lastingSerial()
                        + ", line integer NOT NULL, in_doubt integer NOT NULL, at_ms bigint NOT NULL, " + instance
                        + ", cause " + text + ", refused " + syntax.bytes() + ")");
    }
}
