package io.klaimflow.sql.schema;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.store.Buckets;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.store.InboxScripts;
import io.klaimflow.sql.store.InstanceColumns;
import io.klaimflow.sql.store.SqlCatalog;
import java.util.List;
import java.util.stream.Stream;

/** Gives instances an id, a parent and a named state, gives waits their own rows, and adds the tables of keys, joins, loops, turns and running copies. */
final class MigrationTo2 implements Migration {
    /** A new store gets these too, after the tables that it shares with format 1. */
    static List<String> newTables(Dialect.Syntax syntax) {
        String text = syntax.text() + " NOT NULL";
        return List.of(
                "CREATE TABLE klaim_wait (waiter bigint NOT NULL, branch integer NOT NULL, program " + text
                        + ", queue bigint NOT NULL, match_key " + text
                        + ", deadline_ms bigint, PRIMARY KEY (waiter, branch))" + syntax.clustered(),
                "CREATE INDEX klaim_wait_by_key ON klaim_wait (queue, match_key, (waiter + 0))",
                "CREATE INDEX klaim_wait_by_deadline ON klaim_wait (program, deadline_ms,"
                        + " waiter) WHERE deadline_ms IS NOT NULL",
                "CREATE TABLE klaim_key (id " + syntax.serial() + ", queue bigint NOT NULL, program " + text
                        + ", locality " + text + ", match_key " + text + ", bucket integer NOT NULL, text_id " + text
                        + ", step integer NOT NULL, holder bigint NOT NULL,"
                        + " running bigint NOT NULL CHECK (running >= 0), held bigint NOT NULL CHECK (held >= 0))",
                "CREATE UNIQUE INDEX klaim_key_by_key ON klaim_key (queue, match_key)",
                "CREATE INDEX klaim_key_free ON klaim_key (queue, " + Session.INDEXED_ID + ") WHERE running = 0",
                "CREATE TABLE klaim_held (id " + syntax.serial() + ", queue bigint NOT NULL, match_key " + text
                        + ", tuple " + text + ", history " + syntax.text() + ")",
                "CREATE INDEX klaim_held_by_key ON klaim_held (queue, match_key, " + Session.INDEXED_ID + ")",
                "CREATE TABLE klaim_join (id bigint PRIMARY KEY, running bigint NOT NULL CHECK (running > 0), program "
                        + text
                        + ", instance_id bigint NOT NULL, parent " + syntax.text() + ", text_id " + text
                        + ", step integer NOT NULL, bindings " + text + ", shared " + syntax.text()
                        + ", instance_state "
                        + text + ", operands " + syntax.text() + ", history " + syntax.text() + ", retries integer)",
                "CREATE TABLE klaim_history (id " + syntax.lastingSerial() + ", history_group bigint NOT NULL, program "
                        + text + ", text_id " + text + ", at_ms bigint NOT NULL, ended_ms bigint, segments " + text
                        + ")",
                "CREATE INDEX klaim_history_by_group ON klaim_history (history_group, " + Session.INDEXED_ID + ")",
                "CREATE INDEX klaim_history_by_end ON klaim_history (program, ended_ms) WHERE ended_ms IS NOT NULL",
                "CREATE TABLE klaim_history_term (stem " + text
                        + ", at_ms bigint NOT NULL, history bigint NOT NULL, endings bigint NOT NULL, program " + text
                        + ", PRIMARY KEY (stem, at_ms, history))" + syntax.clustered(),
                "CREATE TABLE klaim_history_rule (program " + syntax.text()
                        + " PRIMARY KEY, keep_ms bigint NOT NULL, is_all integer NOT NULL)",
                "ALTER TABLE klaim_call ADD COLUMN last_error " + syntax.text(),
                "CREATE TABLE klaim_snapshot (id bigint NOT NULL, chunk integer NOT NULL, program " + text
                        + ", positions " + text + ", PRIMARY KEY (id, chunk))",
                "ALTER TABLE klaim_arrival ADD COLUMN buckets integer NOT NULL DEFAULT " + Buckets.ALL.mask(),
                "ALTER TABLE klaim_call ADD COLUMN guard bigint",
                "ALTER TABLE klaim_call ADD COLUMN alerted integer NOT NULL DEFAULT 0",
                "ALTER TABLE klaim_call ADD COLUMN may_have_acted integer NOT NULL DEFAULT 0",
                "ALTER TABLE klaim_call ADD COLUMN failing_since_ms bigint",
                "ALTER TABLE klaim_space ADD COLUMN columns " + syntax.text(),
                "CREATE INDEX klaim_call_by_guard ON klaim_call (guard) WHERE guard IS NOT NULL",
                "CREATE TABLE klaim_continuation (id " + syntax.serial() + ", program " + text + ", stream " + text
                        + ", rank bigint NOT NULL, instances integer NOT NULL, stalled integer NOT NULL, payload "
                        + syntax.bytes() + " NOT NULL)",
                "CREATE INDEX klaim_continuation_in_order ON klaim_continuation (stream, rank DESC, id)",
                "CREATE TABLE klaim_ticket (program " + syntax.text() + " PRIMARY KEY, ticket bigint NOT NULL)",
                "CREATE TABLE klaim_version (program " + text + ", text_id " + text
                        + ", rank bigint NOT NULL, PRIMARY KEY (program, text_id))",
                "CREATE TABLE klaim_copy (id " + syntax.text() + " PRIMARY KEY, program " + text + ", text_id " + text
                        + ", process " + text
                        + ", on_cluster integer NOT NULL, started_ms bigint NOT NULL, beat_ms bigint NOT NULL, trouble "
                        + syntax.text() + ", services_down " + syntax.text() + ", ended integer NOT NULL)",
                "CREATE TABLE klaim_commit (program " + text + ", copy " + text + ", stream " + text
                        + ", commits bigint NOT NULL, at_ms bigint NOT NULL, PRIMARY KEY (program, copy, stream))"
                        + syntax.clustered(),
                "CREATE TABLE klaim_gap (program " + text + ", cause " + text
                        + ", accepted integer NOT NULL, PRIMARY KEY (program, cause))",
                "CREATE TABLE klaim_load (program " + text + ", space " + text + ", hash " + text
                        + ", PRIMARY KEY (program, space, hash))",
                InboxScripts.registry(syntax),
                "CREATE TABLE klaim_delivery (program " + text + ", locality " + text + ", id_hash " + text
                        + ", at_ms bigint NOT NULL, PRIMARY KEY (program, locality, id_hash))" + syntax.clustered(),
                "CREATE INDEX klaim_delivery_by_age ON klaim_delivery (program, locality, at_ms)",
                "CREATE TABLE klaim_index_use (space " + text + ", shape " + text + ", program " + text + ")",
                "CREATE TABLE klaim_value (hash " + syntax.text() + " PRIMARY KEY, json " + text + ")",
                "CREATE TABLE klaim_value_use (hash " + syntax.text()
                        + " PRIMARY KEY, uses bigint NOT NULL, is_stored integer NOT NULL)" + syntax.clustered());
    }

    /**
     * Stops a process of the earlier release that is still running. It checks the format only when it connects, but each of
     * its transactions names one of these columns, or {@code carried}, so its next one fails. They are renamed first, in the
     * order in which such a process locks the tables, to avoid a deadlock.
     */
    private static final List<String> SHUT_OUT_OLD_RUNS = List.of(
            "ALTER TABLE klaim_stream RENAME COLUMN plan_id TO holding_plan",
            "ALTER TABLE klaim_progress RENAME COLUMN origin TO source_store",
            "ALTER TABLE klaim_call RENAME COLUMN lease TO lease_id",
            "ALTER TABLE klaim_meter RENAME COLUMN stage TO stage_id",
            "ALTER TABLE klaim_attempt RENAME COLUMN notable TO is_notable");

    /** The instance ids given here are negative, so that they differ from all that a run generates. */
    private static List<String> instanceColumns(Dialect.Syntax syntax, String table, String state, int idOffset) {
        String alter = "ALTER TABLE " + table;
        return List.of(
                alter + " RENAME COLUMN carried TO operands",
                alter + " ADD COLUMN instance_id bigint NOT NULL DEFAULT 0",
                alter + " ADD COLUMN parent " + syntax.text(),
                alter + " ADD COLUMN shared " + syntax.text(),
                alter + " ADD COLUMN history " + syntax.text(),
                alter + " ADD COLUMN retries integer",
                alter + " ADD COLUMN instance_state " + syntax.text() + " NOT NULL DEFAULT '" + state + "'",
                "UPDATE " + table + " SET instance_id = -(4 * id + " + idOffset + ")");
    }

    private static final List<String> WAITS = List.of(
            "INSERT INTO klaim_wait (waiter, branch, program, queue, match_key, deadline_ms) SELECT id,"
                    + " 0, program, queue, match_key, deadline_ms FROM klaim_waiter",
            "DROP INDEX klaim_waiter_by_key",
            "DROP INDEX klaim_waiter_by_deadline",
            "ALTER TABLE klaim_waiter DROP COLUMN queue",
            "ALTER TABLE klaim_waiter DROP COLUMN match_key",
            "ALTER TABLE klaim_waiter DROP COLUMN deadline_ms");

    /** An {@code each} carried the elements that it had left, and now has them as a binding. */
    private static final String FORKING = """
            instance_state = 'forking', operands = '[0]', bindings = substr(bindings, 1, length(bindings) - 1)
                || CASE WHEN bindings = '{}' THEN '' ELSE ',' END || '"each items":' || operands || '}'""";

    @Override
    public void apply(Dialect dialect, Session session) {
        SHUT_OUT_OLD_RUNS.forEach(session::execute);
        List<Space> spaces = session.list("SELECT name FROM klaim_space", row -> new Space(row.getString(1))).stream()
                .filter(space -> dialect.exists(session, Identifiers.table(space)))
                .toList();
        // A writer locks its spaces and then klaim_arrival, and the other order would deadlock with it.
        dialect.keepWritersOut(
                session, spaces.stream().map(Identifiers::quotedTable).toList());
        dialect.announceInserts(session, Space.FRESH);
        spaces.forEach(space -> dialect.announceInserts(session, space));
        Stream.of(
                        instanceColumns(dialect.syntax(), "klaim_call", "calling", 0),
                        instanceColumns(dialect.syntax(), "klaim_waiter", "waiting", 1),
                        instanceColumns(dialect.syntax(), "klaim_ready", "ready", 2),
                        instanceColumns(dialect.syntax(), "klaim_dead", "ready", 3),
                        newTables(dialect.syntax()),
                        WAITS,
                        List.of("UPDATE klaim_stream SET phase = 'CLOSING' WHERE phase = 'FENCED'"))
                .flatMap(List::stream)
                .forEach(session::execute);
        dialect.leaveUncompressed(session, "klaim_history", "segments");
        nameStates(session, "klaim_ready");
        nameStates(session, "klaim_dead");
    }

    /** Format 1 did not store an instance's state, so it is derived from the step at which the instance stands. */
    private static void nameStates(Session session, String table) {
        TextCache texts = new TextCache();
        for (InstanceCount spot : InstanceColumns.tally(session, table + " WHERE operands IS NOT NULL", "count(*)")) {
            ProgramText text = texts.get(new SqlCatalog(session), spot.program(), spot.text());
            Step step = text.at(spot.position());
            String change = step.op() instanceof Op.Each
                    ? FORKING
                    : text.destination(step, Locality.Service.class).isPresent()
                            ? "instance_state = 'calling'"
                            : step.op() instanceof Op.Out ? "instance_state = 'evaluated'" : "operands = NULL";
            session.update(
                    "UPDATE " + table + " SET " + change
                            + " WHERE program = ? AND text_id = ? AND step = ? AND operands IS NOT NULL",
                    spot.program(),
                    spot.text(),
                    spot.position());
        }
    }
}
