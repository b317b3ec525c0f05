package io.klaimflow.sql;

import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Page;
import io.klaimflow.runtime.store.Seek;
import io.klaimflow.runtime.store.Tally;
import io.klaimflow.runtime.store.Waiters;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The table {@code klaim_waiter}. */
record SqlWaiters(Session session, Dialect.Words words) implements Waiters {
    private static final String TABLE = "klaim_waiter";
    private static final List<String> COLUMNS = Instances.columns("queue", "match_key", "since_ms", "deadline_ms");
    private static final String SELECT =
            "SELECT id, " + Instances.SIZE + " AS size, " + String.join(", ", COLUMNS) + " FROM " + TABLE;

    @Override
    public void add(List<Waiter> waiters) {
        session.insertAll(TABLE, COLUMNS, waiters, waiter -> {
            OptionalLong deadline = waiter.deadlineMillis();
            return Instances.values(
                    waiter.program(),
                    waiter.instance(),
                    waiter.queue(),
                    waiter.key(),
                    waiter.sinceMillis(),
                    deadline.isPresent() ? deadline.getAsLong() : null);
        });
    }

    @Override
    public boolean any(long queue) {
        return session.firstLong("SELECT queue FROM klaim_waiter WHERE queue = ? ORDER BY match_key LIMIT 1", queue)
                .isPresent();
    }

    @Override
    public List<Page<Row>> find(long queue, List<Seek<String>> seeks, long maxBytes) {
        String sql = SELECT + " WHERE queue = " + queue + " AND match_key = " + words.seekKey() + " AND "
                + Session.INDEXED_ID + " > " + words.seekAfter() + " ORDER BY " + Session.INDEXED_ID;
        return session.seek(sql, seeks, maxBytes, (seek, row) -> read(row));
    }

    @Override
    public List<Row> byKey(long queue, String afterKey, Limit limit) {
        String sql =
                SELECT + " WHERE queue = ? AND match_key > ? ORDER BY match_key, " + Session.INDEXED_ID + " LIMIT ?";
        return session.limited(sql, limit, SqlWaiters::read, queue, afterKey);
    }

    @Override
    public List<Row> due(String program, long nowMillis, Limit limit) {
        String sql = SELECT + " WHERE program = ? AND deadline_ms <= ? ORDER BY deadline_ms, id LIMIT ?"
                + session.lockedOrSkipped();
        return session.limited(sql, limit, SqlWaiters::read, program, nowMillis);
    }

    @Override
    public OptionalLong nextDeadline(String program) {
        return session.firstLong(
                "SELECT deadline_ms FROM klaim_waiter WHERE program = ? AND deadline_ms IS NOT NULL"
                        + " ORDER BY deadline_ms LIMIT 1",
                program);
    }

    @Override
    public void remove(List<Long> ids) {
        session.deleteAll(TABLE, ids);
    }

    @Override
    public List<Row> list(long afterId, Limit limit) {
        return session.limited(SELECT + " WHERE id > ? ORDER BY id LIMIT ?", limit, SqlWaiters::read, afterId);
    }

    @Override
    public Optional<Row> get(long id) {
        return session.first(SELECT + " WHERE id = ?", SqlWaiters::read, id);
    }

    @Override
    public List<Tally> tally() {
        return Instances.tally(session, TABLE);
    }

    private static Row read(ResultSet row) throws SQLException {
        long millis = row.getLong(11);
        OptionalLong deadline = row.wasNull() ? OptionalLong.empty() : OptionalLong.of(millis);
        return new Row(
                row.getLong(1),
                new Waiter(
                        Instances.program(row),
                        Instances.read(row),
                        row.getLong(8),
                        Instances.text(row, 9),
                        row.getLong(10),
                        deadline));
    }
}
