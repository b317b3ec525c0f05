package io.klaimflow.sql.store;

import io.klaimflow.runtime.store.audit.Activity;
import io.klaimflow.sql.dialect.Session;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** The tables {@code klaim_meter} and {@code klaim_attempt}. */
record SqlActivity(Session session) implements Activity {
    @Override
    public void raise(List<Meter> increases) {
        // In one order, so that two workers cannot deadlock.
        increases.stream()
                .sorted(Comparator.comparing(Meter::stage).thenComparing(Meter::name))
                .forEach(by -> session.update("""
                        INSERT INTO klaim_meter (program, stage_id, name, total) VALUES (?, ?, ?, ?)
                        ON CONFLICT (program, stage_id, name) DO UPDATE SET total = klaim_meter.total + excluded.total""", by.program(), by.stage(), by.name(), by.total()));
    }

    @Override
    public List<Meter> meters() {
        return session.list(
                "SELECT program, stage_id, name, total FROM klaim_meter",
                row -> new Meter(row.getString(1), row.getString(2), row.getString(3), row.getLong(4)));
    }

    @Override
    public void keepMeters(String program, Set<String> stages) {
        SqlCatalog.keepOnly(session, "klaim_meter", "stage_id", program, stages);
    }

    @Override
    public void add(List<Entry> attempts) {
        session.insertAll("klaim_attempt", List.of("program", "is_notable", "json"), attempts, attempt ->
                new Object[] {attempt.program(), attempt.notable() ? 1 : 0, attempt.json()});
    }

    @Override
    public void keepAttempts(String program, int count) {
        for (int notable = 0; notable <= 1; notable++) {
            session.update("""
                    DELETE FROM klaim_attempt WHERE program = ? AND is_notable = ? AND id <= (
                        SELECT id FROM klaim_attempt WHERE program = ? AND is_notable = ? ORDER BY id DESC LIMIT 1 OFFSET ?)""", program, notable, program, notable, count);
        }
    }

    @Override
    public List<Row> attempts(String program) {
        return session.list(
                "SELECT id, json FROM klaim_attempt WHERE program = ? ORDER BY id",
                row -> new Row(row.getLong(1), row.getString(2)),
                program);
    }
}
