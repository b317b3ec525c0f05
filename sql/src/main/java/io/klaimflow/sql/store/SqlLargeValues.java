package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.LargeValues;
import io.klaimflow.sql.dialect.Session;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The table {@code klaim_value}. */
record SqlLargeValues(Session session) implements LargeValues {
    @Override
    public Optional<Value> get(String hash) {
        return session.first(
                "SELECT json FROM klaim_value WHERE hash = ?",
                row -> Json.parseStored(InstanceColumns.text(row, 1)),
                hash);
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
        String markStored = "UPDATE klaim_value_use SET is_stored = 1 WHERE hash = ? AND is_stored = 0";
        List<String> added = affected(markStored, hashes, hash -> changes.getOrDefault(hash, 0) > 0);
        session.insertAll("klaim_value", List.of("hash", "json"), added, hash ->
                new Object[] {hash, Json.write(values.apply(hash))});
        String dropUnused = "DELETE FROM klaim_value_use WHERE hash = ? AND uses <= 0";
        List<String> unused = affected(dropUnused, hashes, hash -> changes.getOrDefault(hash, 0) < 0);
        session.updateAll("DELETE FROM klaim_value WHERE hash = ?", unused, hash -> new Object[] {hash});
    }

    /** Runs the statement for each chosen hash, and gives those for which it changed a row. */
    private List<String> affected(String sql, List<String> hashes, Predicate<String> choice) {
        List<String> chosen = hashes.stream().filter(choice).toList();
        int[] changed = session.updateAll(sql, chosen, hash -> new Object[] {hash});
        return IntStream.range(0, changed.length)
                .filter(i -> changed[i] > 0)
                .mapToObj(chosen::get)
                .toList();
    }
}
