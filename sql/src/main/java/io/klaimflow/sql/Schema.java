package io.klaimflow.sql;

import io.klaimflow.runtime.model.Space;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** The tables that every store has. */
final class Schema {
    static final int FORMAT = 1 + Migration.ALL.size();

    private static final String TABLES = """
            CREATE TABLE klaim_store (format integer NOT NULL, id $text NOT NULL);
            CREATE TABLE klaim_space (name $text PRIMARY KEY);
            CREATE TABLE klaim_text (
              program $text NOT NULL, id $text NOT NULL, source $bytes NOT NULL, PRIMARY KEY (program, id));
            CREATE TABLE klaim_plan (
              program $text NOT NULL, id $text NOT NULL, saved bigint NOT NULL, json $text NOT NULL,
              PRIMARY KEY (program, id));
            CREATE TABLE klaim_pause (program $text PRIMARY KEY);
            CREATE TABLE klaim_meter (
                program $text NOT NULL, stage_id $text NOT NULL, name $text NOT NULL, total bigint NOT NULL,
                PRIMARY KEY (program, stage_id, name));
            CREATE TABLE klaim_attempt (id $lasting, program $text NOT NULL, is_notable integer NOT NULL, json $text NOT NULL);
            CREATE INDEX klaim_attempt_by_program ON klaim_attempt (program, is_notable, id);
            CREATE TABLE klaim_started (program $text NOT NULL, process $text NOT NULL, PRIMARY KEY (program, process));
            CREATE TABLE klaim_generation (
                program $text NOT NULL, store $text NOT NULL, generation bigint NOT NULL, PRIMARY KEY (program, store));
            CREATE TABLE klaim_stream (
              id $text PRIMARY KEY, program $text NOT NULL, flow $text NOT NULL, lane integer NOT NULL,
              holding_plan $text NOT NULL, epoch bigint NOT NULL, phase $text NOT NULL, txid bigint NOT NULL,
              token bigint NOT NULL, done integer NOT NULL, retired bigint NOT NULL, retired_token bigint NOT NULL,
              UNIQUE (program, flow, lane));
            CREATE TABLE klaim_progress (
              stream $text NOT NULL, stage $text NOT NULL, program $text NOT NULL, source_store $text NOT NULL,
              epoch bigint NOT NULL, txid bigint NOT NULL, token bigint NOT NULL, done integer NOT NULL,
              total integer NOT NULL, unconfirmed integer NOT NULL, onward_token bigint NOT NULL,
              PRIMARY KEY (stream, stage));
            CREATE TABLE klaim_journal (
              stream $text NOT NULL, stage $text NOT NULL, txid bigint NOT NULL, part integer NOT NULL,
              token bigint NOT NULL, previous_token bigint NOT NULL, payload $bytes NOT NULL,
              PRIMARY KEY (stream, stage, txid, part));
            CREATE TABLE klaim_ready (id $serial, $instance);
            CREATE INDEX klaim_ready_by_program ON klaim_ready (program, $id);
            CREATE TABLE klaim_waiter (id $lasting, since_ms bigint NOT NULL, $instance);
            CREATE TABLE klaim_arrival (
              id $lasting, program $text NOT NULL, space $text NOT NULL, first_row bigint NOT NULL,
              last_row bigint NOT NULL, growing integer NOT NULL DEFAULT 0);
            CREATE INDEX klaim_arrival_by_program ON klaim_arrival (program, $id);
            CREATE TABLE klaim_call (
              id $lasting, service $text NOT NULL, state $text NOT NULL, due_ms bigint NOT NULL, lease_id bigint,
              failures integer NOT NULL DEFAULT 0, $instance);
            CREATE INDEX klaim_call_by_due ON klaim_call (program, service, due_ms, id);
            CREATE TABLE klaim_cursor (
              program $text NOT NULL, locality $text NOT NULL, reached $text NOT NULL, PRIMARY KEY (program, locality));
            CREATE TABLE klaim_dead (
              id $lasting, line integer NOT NULL, in_doubt integer NOT NULL, at_ms bigint NOT NULL, $instance,
              cause $text NOT NULL, refused $bytes)""";

    private static final String INSTANCE = """
            program $text NOT NULL, instance_id bigint NOT NULL, parent $text, text_id $text NOT NULL, step integer NOT NULL,
            bindings $text NOT NULL, shared $text, instance_state $text NOT NULL, operands $text""";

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
    static Optional<String> storeId(Dialect dialect, Session session) {
        long format = format(dialect, session).orElse(0);
        if (format > 0 && format < FORMAT) {
            throw session.refusal("the store has format " + format
                    + ", and only a command that writes to it, such as `klaim run` or `klaim put`, migrates it to format "
                    + FORMAT + ". Earlier releases cannot use it after that, so upgrade all of its users together");
        }
        return format == 0 ? Optional.empty() : session.first("SELECT id FROM klaim_store", row -> row.getString(1));
    }

    /** Brings the store to this release's format, if there is one. Of two processes that try, the second finds the work done. */
    static void migrate(Dialect dialect, Session session) {
        long seen = session.transact(Session.Access.READ, reader -> format(dialect, reader))
                .orElse(FORMAT);
        for (long from = seen; from < FORMAT; from++) {
            int index = (int) from - 1;
            session.transact(Session.Access.DEFINE, definer -> {
                if (format(dialect, definer).orElse(0) == index + 1) {
                    dialect.alter(definer, () -> Migration.ALL.get(index).apply(dialect, definer));
                    definer.update("UPDATE klaim_store SET format = ?", index + 2);
                }
                return true;
            });
        }
    }

    /** Makes a store, and gives its id. */
    static String create(Dialect dialect, Session session) {
        dialect.words()
                .statements(TABLES.replace("$instance", INSTANCE) + ";\n" + MigrationTo2.NEW_TABLES)
                .forEach(session::execute);
        dialect.createSpace(session, Space.FRESH);
        dialect.completeSchema(session);
        String id = UUID.randomUUID().toString();
        session.update("INSERT INTO klaim_store (format, id) VALUES (?, ?)", FORMAT, id);
        return id;
    }
}
