package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Copies;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The tables {@code klaim_copy} and {@code klaim_commit}. */
record SqlCopies(Session session) implements Copies {
    private static final List<String> COLUMNS = List.of(
            "id",
            "program",
            "text_id",
            "process",
            "on_cluster",
            "started_ms",
            "beat_ms",
            "trouble",
            "services_down",
            "ended");

    @Override
    public List<Copy> of(String program) {
        return session.list(
                "SELECT " + String.join(", ", COLUMNS) + " FROM klaim_copy WHERE program = ? ORDER BY started_ms, id",
                row -> new Copy(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getString(4),
                        row.getInt(5) != 0,
                        row.getLong(6),
                        row.getLong(7),
                        row.getString(8),
                        services(row.getString(9)),
                        row.getInt(10) != 0),
                program);
    }

    private static Map<String, String> services(String json) {
        Map<String, String> causes = new TreeMap<>();
        Json.parseFields(json).forEach((service, cause) -> causes.put(service, ((Value.Str) cause).value()));
        return causes;
    }

    private static String json(Map<String, String> causes) {
        return "{"
                + Sql.join(
                        List.copyOf(causes.entrySet()),
                        ",",
                        cause -> Json.quote(cause.getKey()) + ":" + Json.quote(cause.getValue()))
                + "}";
    }

    @Override
    public void add(Copy copy) {
        session.update(
                Sql.insertion("klaim_copy", COLUMNS, 1),
                copy.id(),
                copy.program(),
                copy.text(),
                copy.process(),
                copy.onCluster() ? 1 : 0,
                copy.startedMillis(),
                copy.beatMillis(),
                copy.trouble(),
                json(copy.servicesDown()),
                copy.ended() ? 1 : 0);
    }

    @Override
    public boolean beat(
            String id, long nowMillis, @Nullable String trouble, Map<String, String> servicesDown, boolean ended) {
        String sql = "UPDATE klaim_copy SET beat_ms = ?, trouble = ?, services_down = ?, ended = ? WHERE id = ?";
        return session.update(sql, nowMillis, trouble, json(servicesDown), ended ? 1 : 0, id) == 1;
    }

    @Override
    public void remove(String id) {
        session.update("DELETE FROM klaim_copy WHERE id = ?", id);
    }

    @Override
    public long countCommit(String program, String copy, String stream, long nowMillis) {
        session.requireWrite();
        return session.singleLong("""
                INSERT INTO klaim_commit (program, copy, stream, commits, at_ms) VALUES (?, ?, ?, 1, ?)
                ON CONFLICT (program, copy, stream) DO UPDATE SET commits = klaim_commit.commits + 1, at_ms = excluded.at_ms
                RETURNING commits""", program, copy, stream, nowMillis);
    }

    @Override
    public void forgetCommits(String program, long beforeMillis) {
        session.update("DELETE FROM klaim_commit WHERE program = ? AND at_ms < ?", program, beforeMillis);
    }
}
