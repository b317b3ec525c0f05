package io.klaimflow.sql.store;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Waiters;
import io.klaimflow.sql.dialect.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The tables {@code klaim_waiter}, of the instances, and {@code klaim_wait}, of what each waits for. */
record SqlWaiters(Session session) implements Waiters {
    private static final String TABLE = "klaim_waiter";
    private static final String WAITS = "klaim_wait";
    static final String IS_INSTANCE = "instance_state <> 'watching'";

    /** A waiter's own deadline is in its first wait. */
    private static final String SELECT = "SELECT id, " + InstanceColumns.SIZE + " AS size, klaim_waiter."
            + InstanceColumns.COLUMNS
            + ", since_ms, queue, match_key, CASE WHEN branch = 0 THEN deadline_ms ELSE (SELECT first_wait.deadline_ms"
            + " FROM klaim_wait AS first_wait WHERE first_wait.waiter = id AND first_wait.branch = 0) END AS own_deadline";

    /** SQLite reads the tables of a CROSS JOIN in the order in which they are named. */
    private static final String BY_WAIT = SELECT + " FROM klaim_wait CROSS JOIN klaim_waiter WHERE id = waiter";

    private static final String BY_ID =
            SELECT + " FROM klaim_waiter CROSS JOIN klaim_wait WHERE id = waiter AND branch = 0 AND " + IS_INSTANCE;

    /** See {@link Session#INDEXED_ID}. */
    private static final String AGE = "(waiter + 0)";

    @Override
    public List<Long> add(List<Waiter> waiters) {
        List<Long> ids = session.nextIds(TABLE, waiters.size());
        List<Row> rows = IntStream.range(0, ids.size())
                .mapToObj(i -> new Row(ids.get(i), waiters.get(i)))
                .toList();
        session.insertAll(
                TABLE,
                InstanceColumns.columns("id", "since_ms"),
                rows,
                row -> InstanceColumns.values(
                        row.waiter().program(),
                        row.waiter().instance(),
                        row.id(),
                        row.waiter().sinceMillis()));
        List<String> columns = List.of("waiter", "branch", "program", "queue", "match_key", "deadline_ms");
        session.insertAll(WAITS, columns, rows, row -> {
            Waiter waiter = row.waiter();
            Long deadline = waiter.deadlineMillis().isPresent()
                    ? waiter.deadlineMillis().getAsLong()
                    : null;
            return new @Nullable Object[] {row.id(), 0, waiter.program(), waiter.queue(), waiter.key(), deadline};
        });
        return ids;
    }

    @Override
    public void addWaits(String program, List<Wait> waits) {
        session.insertAll(WAITS, List.of("waiter", "branch", "program", "queue", "match_key"), waits, wait ->
                new Object[] {wait.waiter(), wait.branch(), program, wait.queue(), wait.key()});
    }

    @Override
    public void alert(long guard) {
        session.update(
                "UPDATE klaim_wait SET deadline_ms = 0 WHERE queue = ? AND match_key = '' AND branch < 0", guard);
    }

    @Override
    public void calm(long id) {
        session.update("UPDATE klaim_wait SET deadline_ms = NULL WHERE waiter = ? AND branch < 0", id);
    }

    @Override
    public boolean any(long queue) {
        return session.hasRows("SELECT queue FROM klaim_wait WHERE queue = ? ORDER BY match_key LIMIT 1", queue);
    }

    @Override
    public List<Page<Row>> find(long queue, List<Seek<String>> seeks, long maxBytes) {
        Session.SeekQuery sql = (key, afterId) -> BY_WAIT + " AND queue = " + queue + " AND match_key = " + key
                + " AND " + AGE + " > " + afterId + " ORDER BY " + AGE;
        return session.seek(sql, seeks, maxBytes, (seek, row) -> read(row));
    }

    @Override
    public List<Row> byKey(long queue, String afterKey, Limit limit) {
        String sql = BY_WAIT + " AND queue = ? AND match_key > ? ORDER BY match_key, " + AGE;
        return session.listUpTo(sql, limit, SqlWaiters::read, queue, afterKey);
    }

    @Override
    public List<Row> due(String program, long nowMillis, Limit limit) {
        String sql = BY_WAIT + " AND klaim_wait.program = ? AND deadline_ms <= ? ORDER BY deadline_ms, waiter"
                + session.lockedOrSkipped();
        return session.listUpTo(sql, limit, SqlWaiters::read, program, nowMillis);
    }

    @Override
    public OptionalLong nextDeadline(String program) {
        return session.firstLong(
                "SELECT deadline_ms FROM klaim_wait WHERE program = ? AND deadline_ms IS NOT NULL ORDER BY deadline_ms LIMIT 1",
                program);
    }

    @Override
    public void remove(List<Long> ids) {
        session.deleteAll(TABLE, ids);
        session.delete(WAITS, "waiter", ids);
    }

    @Override
    public List<Row> list(long afterId, Limit limit) {
        return session.listUpTo(BY_ID + " AND id > ? ORDER BY id", limit, SqlWaiters::read, afterId);
    }

    @Override
    public Optional<Row> get(long id) {
        return session.first(BY_ID + " AND id = ?", SqlWaiters::read, id);
    }

    private static Row read(ResultSet row) throws SQLException {
        long millis = row.getLong(InstanceColumns.OWN + 3);
        OptionalLong deadline = row.wasNull() ? OptionalLong.empty() : OptionalLong.of(millis);
        return new Row(
                row.getLong(1),
                new Waiter(
                        InstanceColumns.program(row),
                        InstanceColumns.read(row),
                        row.getLong(InstanceColumns.OWN + 1),
                        InstanceColumns.text(row, InstanceColumns.OWN + 2),
                        row.getLong(InstanceColumns.OWN),
                        deadline));
    }
}
