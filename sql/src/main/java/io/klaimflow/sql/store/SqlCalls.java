package io.klaimflow.sql.store;

import io.klaimflow.runtime.model.CallHistory;
import io.klaimflow.runtime.model.CauseCount;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The table {@code klaim_call}. */
record SqlCalls(Session session) implements Calls {
    private static final String TABLE = "klaim_call";
    private static final String SELECT = "SELECT id, " + InstanceColumns.SIZE + " AS size, " + InstanceColumns.COLUMNS
            + ", state, failures, may_have_acted, failing_since_ms, alerted, service, due_ms, last_error FROM klaim_call";
    private static final int CHUNK = 16;
    private static final String AMONG = " WHERE id IN (?" + ", ?".repeat(CHUNK - 1) + ")";
    private static final String ALERT = "UPDATE klaim_call SET alerted = 1, due_ms = CASE WHEN lease_id IS NULL THEN "
            + ALERTED_MILLIS + " ELSE due_ms END WHERE alerted = 0 AND ";
    private static final String LEASED = " WHERE id = ? AND lease_id = ?";
    private static final String UNTRIED = " AND failing_since_ms IS NULL";

    /** The bits of the column {@code may_have_acted}. */
    private static final int ACTED_UNSEEN = 1;

    private static final int ANSWERED = 2;

    @Override
    public void add(String program, List<Call> calls, long dueMillis) {
        session.insertAll(
                TABLE,
                InstanceColumns.columns(
                        "service", "state", "due_ms", "failures", "may_have_acted", "failing_since_ms", "guard"),
                calls,
                call -> InstanceColumns.values(
                        program,
                        call.instance(),
                        call.service(),
                        State.DUE.name(),
                        dueMillis,
                        call.history().failures(),
                        reach(call.history()),
                        failingSince(call.history()),
                        guard(call.instance())));
    }

    private static int reach(CallHistory history) {
        return (history.mayHaveActed() ? ACTED_UNSEEN : 0) | (history.wasAnswered() ? ANSWERED : 0);
    }

    private static @Nullable Long failingSince(CallHistory history) {
        return history.hasFailed() ? history.failingSinceMillis().getAsLong() : null;
    }

    private static @Nullable Long guard(StoredInstance instance) {
        Nesting.Guard guard =
                instance.parent() == null ? null : instance.parent().nesting().canceller();
        return guard == null ? null : guard.id();
    }

    @Override
    public void alert(long guard) {
        session.update(ALERT + "guard = ?", guard);
    }

    @Override
    public void alertAll(String program, String service, long nowMillis) {
        session.update(
                ALERT + "guard IS NOT NULL AND program = ? AND service = ? AND due_ms <= ?",
                program,
                service,
                nowMillis);
    }

    @Override
    public List<Row> due(String program, String service, long nowMillis, Pick pick, Limit limit) {
        String picked =
                switch (pick) {
                    case OLDEST -> " ORDER BY due_ms, id";
                    case OLDEST_UNTRIED -> UNTRIED + " ORDER BY due_ms, id";
                    case NEWEST_UNTRIED -> UNTRIED + " ORDER BY due_ms DESC, id DESC";
                    case NEWEST_FAILED -> " AND failing_since_ms IS NOT NULL ORDER BY due_ms DESC, id DESC";
                };
        String sql = SELECT + " WHERE program = ? AND service = ? AND due_ms <= ?" + picked + session.lockedOrSkipped();
        return session.listUpTo(sql, limit, SqlCalls::read, program, service, nowMillis);
    }

    private static Row read(ResultSet row) throws SQLException {
        State state = State.valueOf(row.getString(InstanceColumns.OWN));
        int failures = row.getInt(InstanceColumns.OWN + 1);
        int reach = row.getInt(InstanceColumns.OWN + 2);
        long sinceMillis = row.getLong(InstanceColumns.OWN + 3);
        OptionalLong since = row.wasNull() ? OptionalLong.empty() : OptionalLong.of(sinceMillis);
        CallHistory history = new CallHistory(
                failures,
                // An attempt whose lease has ended may have been sent.
                (reach & ACTED_UNSEEN) != 0 || state != State.DUE,
                // Release 0.1 only counted failures, so any of them may have been an answer.
                (reach & ANSWERED) != 0 || (failures > 0 && since.isEmpty()),
                since);
        return new Row(
                row.getLong(1), InstanceColumns.read(row), state, history, row.getInt(InstanceColumns.OWN + 4) != 0);
    }

    @Override
    public OptionalLong nextDue(String program, String service) {
        return session.firstLong(
                "SELECT due_ms FROM klaim_call WHERE program = ? AND service = ? ORDER BY due_ms LIMIT 1",
                program,
                service);
    }

    @Override
    public OptionalLong nextUntried(String program, String service) {
        return session.firstLong(
                "SELECT due_ms FROM klaim_call WHERE program = ? AND service = ?" + UNTRIED
                        + " ORDER BY due_ms LIMIT 1",
                program,
                service);
    }

    @Override
    public OptionalLong nextAttempt(String program) {
        return session.firstLong(
                "SELECT due_ms FROM klaim_call WHERE program = ? AND lease_id IS NULL ORDER BY due_ms LIMIT 1",
                program);
    }

    @Override
    public void lease(List<Long> ids, long lease, State state, long untilMillis) {
        for (Object[] some : chunks(ids)) {
            session.send(
                    "UPDATE klaim_call SET may_have_acted = may_have_acted | CASE WHEN lease_id IS NULL THEN 0 ELSE "
                            + ACTED_UNSEEN + " END, lease_id = ?, state = ?, due_ms = ?" + AMONG,
                    Sql.append(new Object[] {lease, state.name(), untilMillis}, some));
        }
    }

    /** The last is filled up with repeats, so that one prepared statement serves any number of ids. */
    private static List<Object[]> chunks(List<Long> ids) {
        List<Object[]> chunks = new ArrayList<>();
        for (int from = 0; from < ids.size(); from += CHUNK) {
            chunks.add(IntStream.range(from, from + CHUNK)
                    .mapToObj(i -> ids.get(Math.min(i, ids.size() - 1)))
                    .toArray());
        }
        return chunks;
    }

    @Override
    public void renew(List<Long> ids, long lease, long untilMillis) {
        session.updateAll(
                "UPDATE klaim_call SET due_ms = ?" + LEASED, ids, id -> new Object[] {untilMillis, id, lease});
    }

    @Override
    public boolean postpone(long id, long lease, long dueMillis, CallHistory history, String cause) {
        int changed = session.update(
                "UPDATE klaim_call SET lease_id = NULL, last_error = ?, state = ?, failures = ?, may_have_acted = ?, failing_since_ms = ?,"
                        + " due_ms = CASE WHEN alerted = 1 THEN " + ALERTED_MILLIS + " ELSE ? END" + LEASED,
                cause,
                State.DUE.name(),
                history.failures(),
                reach(history),
                failingSince(history),
                dueMillis,
                id,
                lease);
        return changed == 1;
    }

    @Override
    public List<Listed> list(long afterId, Limit limit) {
        return session.listUpTo(SELECT + " WHERE id > ? ORDER BY id", limit, SqlCalls::listed, afterId);
    }

    @Override
    public Optional<Listed> get(long id) {
        return session.first(SELECT + " WHERE id = ?" + session.locked(), SqlCalls::listed, id);
    }

    private static Listed listed(ResultSet row) throws SQLException {
        return new Listed(
                InstanceColumns.program(row),
                row.getString(InstanceColumns.OWN + 5),
                read(row),
                row.getLong(InstanceColumns.OWN + 6),
                row.getString(InstanceColumns.OWN + 7));
    }

    @Override
    public void makeDue(long id, long dueMillis) {
        session.update("UPDATE klaim_call SET due_ms = ? WHERE id = ? AND due_ms > ?", dueMillis, id, dueMillis);
    }

    @Override
    public List<CauseCount> causes(String program) {
        return InstanceColumns.causes(session, TABLE, "0 + 0", "last_error", program);
    }

    @Override
    public List<Long> remove(List<Long> ids, long lease) {
        List<Long> removed = new ArrayList<>();
        for (Object[] some : chunks(ids)) {
            removed.addAll(session.list(
                    "DELETE FROM klaim_call" + AMONG + " AND lease_id = ? RETURNING id",
                    row -> row.getLong(1),
                    Sql.append(some, lease)));
        }
        return removed;
    }

    @Override
    public void hasten(String program, long millis) {
        session.update(
                "UPDATE klaim_call SET due_ms = due_ms - ?, failing_since_ms = failing_since_ms - ?"
                        + " WHERE program = ? AND lease_id IS NULL AND alerted = 0",
                millis,
                millis,
                program);
    }

    @Override
    public boolean anyLeased(String program, long nowMillis) {
        String sql = "SELECT id FROM klaim_call WHERE program = ? AND lease_id IS NOT NULL AND due_ms > ? LIMIT 1";
        return session.hasRows(sql, program, nowMillis);
    }
}
