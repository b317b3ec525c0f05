package io.klaimflow.sql.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.SpaceColumn;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.sql.dialect.Session;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The tables that have a few rows for each program or space. */
public record SqlCatalog(Session session) implements Catalog {
    /** An instance only moves to a later one of these while its program is being removed. */
    private static final List<String> INSTANCES = List.of("join", "call", "waiter", "dead", "ready");

    private static final List<String> OTHERS = List.of(
            "wait",
            "key",
            "snapshot",
            "continuation",
            "arrival",
            "cursor",
            "delivery",
            "started",
            "pause",
            "meter",
            "attempt",
            "history",
            "history_term",
            "history_rule",
            "generation",
            "gap",
            "load",
            "commit",
            "version",
            "copy",
            "text",
            "plan",
            "ticket");

    @Override
    public void saveText(String program, String id, String text) {
        // As bytes, because a comment may hold NUL and PostgreSQL's text may not.
        session.update(
                "INSERT INTO klaim_text (program, id, source) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                program,
                id,
                text.getBytes(UTF_8));
    }

    @Override
    public Optional<String> text(String program, String id) {
        return session.first(
                "SELECT source FROM klaim_text WHERE program = ? AND id = ?",
                row -> new String(row.getBytes(1), UTF_8),
                program,
                id);
    }

    @Override
    public void savePlan(SavedPlan plan) {
        session.update("""
                INSERT INTO klaim_plan (program, id, json, saved)
                VALUES (?, ?, ?, (SELECT coalesce(max(saved), 0) + 1 FROM klaim_plan))
                ON CONFLICT (program, id) DO UPDATE SET json = excluded.json, saved = excluded.saved""", plan.program(), plan.id(), plan.json());
    }

    @Override
    public List<SavedPlan> plans() {
        return session.list(
                "SELECT program, id, json FROM klaim_plan ORDER BY saved DESC, program, id",
                row -> new SavedPlan(row.getString(1), row.getString(2), row.getString(3)));
    }

    @Override
    public void keepOnly(String program, Set<String> planIds, Set<String> textIds) {
        keepOnly(session, "klaim_plan", "id", program, planIds);
        Set<String> kept = new HashSet<>(textIds);
        session.strings("SELECT id FROM klaim_text WHERE program = ?", program).stream()
                .filter(id -> !textIds.contains(id)
                        && session.hasRows(
                                "SELECT 1 FROM klaim_history WHERE program = ? AND text_id = ? LIMIT 1", program, id))
                .forEach(kept::add);
        keepOnly(session, "klaim_text", "id", program, kept);
    }

    /** Deletes the program's rows whose column has none of the kept values, in order, so that two callers cannot deadlock. */
    static void keepOnly(Session session, String table, String column, String program, Set<String> kept) {
        String values = "SELECT DISTINCT " + column + " FROM " + table + " WHERE program = ? ORDER BY " + column;
        for (String value : session.strings(values, program)) {
            if (!kept.contains(value)) {
                session.update("DELETE FROM " + table + " WHERE program = ? AND " + column + " = ?", program, value);
            }
        }
    }

    @Override
    public List<String> versions(String program) {
        return session.strings("SELECT text_id FROM klaim_version WHERE program = ? ORDER BY rank", program);
    }

    @Override
    public void makeLatest(String program, String textId) {
        session.update("""
            INSERT INTO klaim_version (program, text_id, rank)
            VALUES (?, ?, (SELECT coalesce(max(rank), 0) + 1 FROM klaim_version WHERE program = ?))
            ON CONFLICT (program, text_id) DO UPDATE SET rank = excluded.rank""", program, textId, program);
    }

    @Override
    public Map<String, Boolean> gaps(String program) {
        String sql = "SELECT cause, accepted FROM klaim_gap WHERE program = ?";
        return session.list(sql, row -> Map.entry(row.getString(1), row.getInt(2) != 0), program).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public void setGap(String program, String cause, boolean accepted) {
        session.update("""
            INSERT INTO klaim_gap (program, cause, accepted) VALUES (?, ?, ?)
            ON CONFLICT (program, cause) DO UPDATE SET accepted = excluded.accepted""", program, cause, accepted ? 1 : 0);
    }

    @Override
    public List<SpaceColumn> columns(Space space) {
        // A row without columns must be locked too, so the query cannot leave it out.
        String sql = "SELECT coalesce(columns, '[]') FROM klaim_space WHERE name = ?" + session.locked();
        return session.strings(sql, space.name()).stream()
                .flatMap(json -> ((Value.Seq) Json.parseStored(json)).items().stream())
                .map(column -> ((Value.Seq) column).items())
                .map(pair -> new SpaceColumn(((Value.Str) pair.get(0)).value(), ((Value.Str) pair.get(1)).value()))
                .toList();
    }

    @Override
    public void setColumns(Space space, List<SpaceColumn> columns) {
        String json = columns.stream()
                .map(column -> "[" + Json.quote(column.name()) + "," + Json.quote(column.type()) + "]")
                .collect(Collectors.joining(",", "[", "]"));
        session.update("UPDATE klaim_space SET columns = nullif(?, '[]') WHERE name = ?", json, space.name());
    }

    @Override
    public boolean markLoaded(String program, String space, String hash) {
        String sql = "INSERT INTO klaim_load (program, space, hash) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        return session.update(sql, program, space, hash) == 1;
    }

    @Override
    public void forgetLoads(String program) {
        session.update("DELETE FROM klaim_load WHERE program = ?", program);
    }

    @Override
    public List<String> remove(String program) {
        session.strings("DELETE FROM klaim_progress WHERE program = ? RETURNING stream", program)
                .forEach(stream -> session.update("DELETE FROM klaim_journal WHERE stream = ?", stream));
        session.update(
                "DELETE FROM klaim_held WHERE queue IN (SELECT queue FROM klaim_key WHERE program = ?)", program);
        List<String> hashes = new ArrayList<>();
        for (String table : INSTANCES) {
            session.strings(
                            "DELETE FROM klaim_" + table + " WHERE program = ? AND shared IS NOT NULL RETURNING shared",
                            program)
                    .forEach(shared ->
                            Json.parseFields(shared).values().forEach(hash -> hashes.add(((Value.Str) hash).value())));
            session.update("DELETE FROM klaim_" + table + " WHERE program = ?", program);
        }
        OTHERS.forEach(table -> session.update("DELETE FROM klaim_" + table + " WHERE program = ?", program));
        return hashes;
    }

    @Override
    public Set<String> started(String program) {
        return Set.copyOf(session.strings("SELECT process FROM klaim_started WHERE program = ?", program));
    }

    @Override
    public boolean markStarted(String program, String process) {
        String sql = "INSERT INTO klaim_started (program, process) VALUES (?, ?) ON CONFLICT DO NOTHING";
        return session.update(sql, program, process) == 1;
    }

    @Override
    public Optional<String> cursor(String program, String locality) {
        String sql = "SELECT reached FROM klaim_cursor WHERE program = ? AND locality = ?" + session.locked();
        return session.first(sql, row -> row.getString(1), program, locality);
    }

    @Override
    public void createCursor(String program, String locality, String position) {
        String sql = "INSERT INTO klaim_cursor (program, locality, reached) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        session.update(sql, program, locality, position);
    }

    @Override
    public void moveCursor(String program, String locality, String position) {
        String sql = "UPDATE klaim_cursor SET reached = ? WHERE program = ? AND locality = ?";
        session.update(sql, position, program, locality);
    }

    @Override
    public boolean isPaused(String program) {
        return session.hasRows("SELECT 1 FROM klaim_pause WHERE program = ?", program);
    }

    @Override
    public boolean setPaused(String program, boolean paused) {
        String sql = paused
                ? "INSERT INTO klaim_pause (program) VALUES (?) ON CONFLICT DO NOTHING"
                : "DELETE FROM klaim_pause WHERE program = ?";
        return session.update(sql, program) == 1;
    }

    @Override
    public long ticket(String program) {
        if (session.writes()) {
            // A row that is not there could not be locked.
            session.update("INSERT INTO klaim_ticket (program, ticket) VALUES (?, 0) ON CONFLICT DO NOTHING", program);
        }
        return session.firstLong("SELECT ticket FROM klaim_ticket WHERE program = ?" + session.locked(), program)
                .orElse(0);
    }

    @Override
    public void setTicket(String program, long ticket) {
        session.update("UPDATE klaim_ticket SET ticket = ? WHERE program = ?", ticket, program);
    }

    @Override
    public Map<String, Long> generations(String program) {
        String sql = "SELECT store, generation FROM klaim_generation WHERE program = ?";
        return session.list(sql, row -> Map.entry(row.getString(1), row.getLong(2)), program).stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public void raiseGeneration(String program, String store, long generation) {
        session.update(
                "INSERT INTO klaim_generation (program, store, generation) VALUES (?, ?, ?) ON CONFLICT (program, store)"
                        + " DO UPDATE SET generation = excluded.generation WHERE klaim_generation.generation < excluded.generation",
                program,
                store,
                generation);
    }
}
