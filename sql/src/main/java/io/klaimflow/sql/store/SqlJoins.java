package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Joins;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Session;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/** The table {@code klaim_join}. */
record SqlJoins(Session session, Dialect.Syntax syntax) implements Joins {
    private static final String TABLE = "klaim_join";

    @Override
    public List<Join> find(Collection<Long> ids) {
        return session.list(
                "SELECT id, 0, " + InstanceColumns.COLUMNS + ", running FROM klaim_join WHERE id "
                        + syntax.amongNumbers(),
                row -> new Join(row.getLong(1), InstanceColumns.read(row), row.getLong(InstanceColumns.OWN)),
                Json.writeTuple(ids.stream().<Value>map(Value.Num::of).toList()));
    }

    @Override
    public void replace(String program, List<Long> ids, List<Join> joins) {
        session.delete(TABLE, "id", ids);
        session.insertAll(
                TABLE,
                InstanceColumns.columns("id", "running"),
                joins,
                join -> InstanceColumns.values(program, join.instance(), join.id(), join.running()));
    }

    @Override
    public void removeThoseOfKeys(String program) {
        List<Long> ids = session
                .list(
                        "SELECT id, 0, " + InstanceColumns.COLUMNS
                                + " FROM klaim_join WHERE program = ? AND instance_state = 'ended'",
                        row -> new Join(row.getLong(1), InstanceColumns.read(row), 0),
                        program)
                .stream()
                .filter(join -> Objects.requireNonNull(join.instance().parent())
                                .nesting()
                                .depth()
                        == 0)
                .map(Join::id)
                .toList();
        session.delete(TABLE, "id", ids);
    }
}
