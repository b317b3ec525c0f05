package io.klaimflow.sql;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.LargeValues;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The table {@code klaim_value}. */
record SqlLargeValues(Session session) implements LargeValues {
    @Override
    public Optional<Value> get(String hash) {
        return session.first(
                "SELECT json FROM klaim_value WHERE hash = ?", row -> Json.parseStored(Instances.text(row, 1)), hash);
    }

    /** The counts have a table of their own, since SQLite writes a whole row anew when any column changes its size. */
    @Override
    public void refer(SortedMap<String, Integer> changes, Function<String, Value> values) {
        List<String> hashes = List.copyOf(changes.keySet());
        // This locks each count, in one order everywhere, and so also guards its value.
        session.updateAll(
                "INSERT INTO klaim_value_use (hash, uses, is_stored) VALUES (?, ?, 0) ON CONFLICT (hash) DO UPDATE SET uses = klaim_value_use.uses + excluded.uses",
                hashes,
                hash -> new Object[] {hash, changes.get(hash)});
        List<String> raised = hashes.stream()
                .filter(hash -> changes.getOrDefault(hash, 0) > 0)
                .toList();
        int[] isNew = session.updateAll(
                "UPDATE klaim_value_use SET is_stored = 1 WHERE hash = ? AND is_stored = 0", raised, hash ->
                        new Object[] {hash});
        session.insertAll(
                "klaim_value",
                List.of("hash", "json"),
                IntStream.range(0, isNew.length)
                        .filter(i -> isNew[i] > 0)
                        .mapToObj(raised::get)
                        .toList(),
                hash -> new Object[] {hash, Json.write(values.apply(hash))});
        List<String> lowered = hashes.stream()
                .filter(hash -> changes.getOrDefault(hash, 0) < 0)
                .toList();
        int[] isUnused = session.updateAll(
                "DELETE FROM klaim_value_use WHERE hash = ? AND uses <= 0", lowered, hash -> new Object[] {hash});
        session.updateAll(
                "DELETE FROM klaim_value WHERE hash = ?",
                IntStream.range(0, isUnused.length)
                        .filter(i -> isUnused[i] > 0)
                        .mapToObj(lowered::get)
                        .toList(),
                hash -> new Object[] {hash});
    }
}
