package io.klaimflow.sql;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.program.ProgramText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Gives instances an id, a parent and a named state, gives waits their own rows, and adds the tables of keys and turns. */
final class MigrationTo2 implements Migration {
    /** A new store is made with these too. */
    static final String NEW_TABLES = """
            CREATE TABLE klaim_wait (
                waiter bigint NOT NULL, branch integer NOT NULL, program $text NOT NULL, queue bigint NOT NULL,
                match_key $text NOT NULL, deadline_ms bigint, PRIMARY KEY (waiter, branch))$clustered;
            CREATE INDEX klaim_wait_by_key ON klaim_wait (queue, match_key, (waiter + 0));
            CREATE INDEX klaim_wait_by_deadline ON klaim_wait (program, deadline_ms, waiter) WHERE deadline_ms IS NOT NULL;
            CREATE TABLE klaim_key (
                id $serial, queue bigint NOT NULL, program $text NOT NULL, locality $text NOT NULL, match_key $text NOT NULL,
                slot integer NOT NULL, text_id $text NOT NULL, step integer NOT NULL, holder bigint NOT NULL,
                running bigint NOT NULL CHECK (running >= 0), held bigint NOT NULL CHECK (held >= 0));
            CREATE UNIQUE INDEX klaim_key_by_key ON klaim_key (queue, match_key);
            CREATE INDEX klaim_key_free ON klaim_key (queue, $id) WHERE running = 0;
            CREATE TABLE klaim_held (id $serial, queue bigint NOT NULL, match_key $text NOT NULL, tuple $text NOT NULL);
            CREATE INDEX klaim_held_by_key ON klaim_held (queue, match_key, $id);
            CREATE TABLE klaim_join (
                id bigint PRIMARY KEY, program $text NOT NULL, parent $text NOT NULL, text_id $text NOT NULL,
                step integer NOT NULL, running bigint NOT NULL CHECK (running > 0));
            CREATE TABLE klaim_continuation (
                id $serial, program $text NOT NULL, stream $text NOT NULL, rank bigint NOT NULL, instances integer NOT NULL,
                stalled integer NOT NULL, payload $bytes NOT NULL);
            CREATE INDEX klaim_continuation_in_order ON klaim_continuation (stream, rank DESC, id);
            CREATE TABLE klaim_ticket (program $text PRIMARY KEY, ticket bigint NOT NULL);
            CREATE TABLE klaim_value (hash $text PRIMARY KEY, json $text NOT NULL);
            CREATE TABLE klaim_value_use (hash $text PRIMARY KEY, uses bigint NOT NULL, is_stored integer NOT NULL)$clustered""";

    /**
     * A run of format 1 reads the format only when it connects. But each of its transactions names one of these columns, or
     * {@code carried}, so it fails at its next one and commits nothing. They go first, in the order in which such a run locks them.
     */
    private static final String SHUT_OUT_OLD_RUNS = """
            ALTER TABLE klaim_stream RENAME COLUMN plan_id TO holding_plan;
            ALTER TABLE klaim_progress RENAME COLUMN origin TO source_store;
            ALTER TABLE klaim_call RENAME COLUMN lease TO lease_id;
            ALTER TABLE klaim_meter RENAME COLUMN stage TO stage_id;
            ALTER TABLE klaim_attempt RENAME COLUMN notable TO is_notable""";

    /** The ids are negative, so that they differ from all that a run draws. */
    private static final String INSTANCE = """
            ALTER TABLE %1$s RENAME COLUMN carried TO operands;
            ALTER TABLE %1$s ADD COLUMN instance_id bigint NOT NULL DEFAULT 0;
            ALTER TABLE %1$s ADD COLUMN parent $text;
            ALTER TABLE %1$s ADD COLUMN shared $text;
            ALTER TABLE %1$s ADD COLUMN instance_state $text NOT NULL DEFAULT '%2$s';
            UPDATE %1$s SET instance_id = -(4 * id + %3$d)""";

    private static final String WAITS = """
            INSERT INTO klaim_wait (waiter, branch, program, queue, match_key, deadline_ms)
            SELECT id, 0, program, queue, match_key, deadline_ms FROM klaim_waiter;
            DROP INDEX klaim_waiter_by_key;
            DROP INDEX klaim_waiter_by_deadline;
            ALTER TABLE klaim_waiter DROP COLUMN queue;
            ALTER TABLE klaim_waiter DROP COLUMN match_key;
            ALTER TABLE klaim_waiter DROP COLUMN deadline_ms""";

    /** An {@code each} carried the elements that it had left, and now has them as a binding. */
    private static final String FORKING = """
            instance_state = 'forking', operands = '[0]', bindings = substr(bindings, 1, length(bindings) - 1)
                || CASE WHEN bindings = '{}' THEN '' ELSE ',' END || '"each items":' || operands || '}'""";

    @Override
    public void apply(Dialect dialect, Session session) {
        Stream.of(
                        SHUT_OUT_OLD_RUNS,
                        INSTANCE.formatted("klaim_call", "calling", 0),
                        INSTANCE.formatted("klaim_waiter", "waiting", 1),
                        INSTANCE.formatted("klaim_ready", "ready", 2),
                        INSTANCE.formatted("klaim_dead", "ready", 3),
                        NEW_TABLES,
                        WAITS,
                        "UPDATE klaim_stream SET phase = 'CLOSING' WHERE phase = 'FENCED'")
                .flatMap(script -> dialect.words().statements(script).stream())
                .forEach(session::execute);
        nameStates(session, "klaim_ready");
        nameStates(session, "klaim_dead");
    }

    /** What an instance carried depended on the step that it stood at. */
    private static void nameStates(Session session, String table) {
        Map<List<String>, ProgramText> texts = new HashMap<>();
        for (InstanceCount spot : Instances.tally(session, table + " WHERE operands IS NOT NULL")) {
            ProgramText text = texts.computeIfAbsent(
                    List.of(spot.program(), spot.text()),
                    unused -> new ProgramText(
                            spot.text(),
                            Klaim.load(new SqlCatalog(session)
                                    .text(spot.program(), spot.text())
                                    .orElseThrow(() -> session.refusal("the store is damaged: it lacks the text "
                                            + spot.text() + " of " + spot.program())))));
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
