package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Snapshots;
import io.klaimflow.sql.dialect.Session;
import java.util.List;
import java.util.Optional;

/** The table {@code klaim_snapshot}. */
record SqlSnapshots(Session session) implements Snapshots {
    @Override
    public void add(String program, long id, int chunk, List<String> positions) {
        session.update(
                "INSERT INTO klaim_snapshot (id, chunk, program, positions) VALUES (?, ?, ?, ?)",
                id,
                chunk,
                program,
                Json.writeTuple(positions.stream().<Value>map(Value.Str::new).toList()));
    }

    @Override
    public Optional<List<String>> get(long id, int chunk) {
        return session.first(
                "SELECT positions FROM klaim_snapshot WHERE id = ? AND chunk = ?",
                row -> Json.parseRow(row.getBytes(1)).stream()
                        .map(position -> ((Value.Str) position).value())
                        .toList(),
                id,
                chunk);
    }

    @Override
    public void remove(List<Long> ids) {
        session.delete("klaim_snapshot", "id", ids);
    }
}
