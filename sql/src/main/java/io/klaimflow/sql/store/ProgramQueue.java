package io.klaimflow.sql.store;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.sql.dialect.Session;
import java.util.List;
import java.util.OptionalLong;

/** A table that holds a queue for each program, with an index on the program and {@link Session#INDEXED_ID}. */
record ProgramQueue(String table) {
    private static final String AFTER = " WHERE program = ? AND %1$s > ? ORDER BY %1$s".formatted(Session.INDEXED_ID);

    OptionalLong head(Session session, String program) {
        return session.head(
                List.of(table, program),
                afterId -> session.firstLong("SELECT id FROM " + table + AFTER + " LIMIT 1", program, afterId));
    }

    /**
     * The oldest rows. In a write, they are locked, and those that another transaction has locked are passed over.
     *
     * @param columns what to read after the id, with the size first
     */
    <T> List<T> oldest(Session session, String program, String columns, Limit limit, Session.ResultReader<T> row) {
        OptionalLong head = head(session, program);
        if (head.isEmpty()) {
            return List.of();
        }
        String sql = "SELECT id, " + columns + " FROM " + table + AFTER + session.lockedOrSkipped();
        return session.listUpTo(sql, limit, row, program, head.getAsLong() - 1);
    }
}
