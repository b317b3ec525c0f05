package io.klaimflow.sql.store;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.sql.dialect.Session;
import java.util.List;
import java.util.OptionalLong;

/** A table that holds a queue for each program, with an index on the program and {@link Session#INDEXED_ID}. */
record ProgramQueue(String table) {
    private static String after(String condition) {
        return " WHERE program = ? AND " + Session.INDEXED_ID + " > ?" + condition + " ORDER BY " + Session.INDEXED_ID;
    }

    OptionalLong head(Session session, String program) {
        return session.head(
                List.of(table, program),
                afterId -> session.firstLong("SELECT id FROM " + table + after("") + " LIMIT 1", program, afterId));
    }

    /**
     * The oldest rows. In a write, they are locked, and those that another transaction has locked are passed over.
     *
     * @param columns what to read after the id, with the size first
     * @param condition is empty, or begins with AND
     */
    <T> List<T> oldest(
            Session session,
            String program,
            String columns,
            String condition,
            Limit limit,
            Session.ResultReader<T> row) {
        OptionalLong head = head(session, program);
        if (head.isEmpty()) {
            return List.of();
        }
        String sql = "SELECT id, " + columns + " FROM " + table + after(condition) + session.lockedOrSkipped();
        return session.listUpTo(sql, limit, row, program, head.getAsLong() - 1);
    }
}
