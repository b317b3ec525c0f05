package io.klaimflow.sql;

import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Tally;
import java.util.List;
import java.util.OptionalLong;

/** The table {@code klaim_call}. */
record SqlCalls(Session session) implements Calls {
    private static final String TABLE = "klaim_call";
    private static final String LEASED = " WHERE id = ? AND lease = ?";

    @Override
    public void add(String program, List<Call> calls, long dueMillis) {
        session.insertAll(
                TABLE,
                Instances.columns("service", "state", "due_ms"),
                calls,
                call -> Instances.values(program, call.instance(), call.service(), State.DUE.name(), dueMillis));
    }

    @Override
    public List<Row> due(String program, String service, long nowMillis, Limit limit) {
        String sql =
                "SELECT id, " + Instances.SIZE + " AS size, " + Instances.COLUMNS + ", state, failures FROM klaim_call"
                        + " WHERE program = ? AND service = ? AND due_ms <= ? ORDER BY due_ms, id LIMIT ?"
                        + session.lockedOrSkipped();
        return session.limited(
                sql,
                limit,
                row -> new Row(row.getLong(1), Instances.read(row), State.valueOf(row.getString(8)), row.getInt(9)),
                program,
                service,
                nowMillis);
    }

    @Override
    public OptionalLong nextDue(String program, String service) {
        return session.firstLong(
                "SELECT due_ms FROM klaim_call WHERE program = ? AND service = ? ORDER BY due_ms LIMIT 1",
                program,
                service);
    }

    @Override
    public void lease(List<Long> ids, long lease, State state, long untilMillis) {
        ids.forEach(id -> session.update(
                "UPDATE klaim_call SET lease = ?, state = ?, due_ms = ? WHERE id = ?",
                lease,
                state.name(),
                untilMillis,
                id));
    }

    @Override
    public void renew(long id, long lease, long untilMillis) {
        session.update("UPDATE klaim_call SET due_ms = ?" + LEASED, untilMillis, id, lease);
    }

    @Override
    public void postpone(long id, long lease, long dueMillis) {
        session.update(
                "UPDATE klaim_call SET lease = NULL, state = ?, failures = failures + 1, due_ms = ?" + LEASED,
                State.DUE.name(),
                dueMillis,
                id,
                lease);
    }

    @Override
    public boolean remove(long id, long lease) {
        return session.update("DELETE FROM klaim_call" + LEASED, id, lease) == 1;
    }

    @Override
    public boolean anyLeased(String program, long nowMillis) {
        return session.firstLong(
                        "SELECT id FROM klaim_call WHERE program = ? AND lease IS NOT NULL AND due_ms > ? LIMIT 1",
                        program,
                        nowMillis)
                .isPresent();
    }

    @Override
    public List<Tally> tally() {
        return Instances.tally(session, TABLE);
    }
}
