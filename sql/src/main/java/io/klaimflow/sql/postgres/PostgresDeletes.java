package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.usertable.TableDefinition;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/**
 * Deletes rows of a user's table by their handles.
 *
 * @param sameKey is true if the row {@code t} has the key in {@code gone.handle}
 * @param unchanged is true if its tuple has the hash in that handle
 */
record PostgresDeletes(Session session, TableDefinition<PostgresColumn> table, String sameKey, String unchanged) {
    private static final String HANDLES = "unnest(?::text[]::jsonb[]) AS gone (handle)";

    /** A visible row whose writer is still at work is this transaction's own. The arithmetic gives its xmin an epoch. */
    private static final String CHANGED_HERE = "txid_status(txid_current()"
            + " + ((t.xmin::text::bigint - txid_current() + 2147483648) & 4294967295) - 2147483648) = 'in progress'";

    private String delete(String condition) {
        return "DELETE FROM " + table.sql() + " AS t USING " + HANDLES + " WHERE " + sameKey + " AND "
                + PostgresColumn.unestimated(condition);
    }

    /** Deletes those that are still as they were read, and counts them. */
    int asRead(List<String> rows) {
        return session.update(delete(unchanged), (Object) rows.toArray(String[]::new));
    }

    /** Says whether all have gone. An earlier delete's cascade may have removed some, or changed them as SET NULL does. */
    boolean all(List<String> rows, UserRows.Traits traits) throws SQLException {
        Object handles = rows.toArray(String[]::new);
        if (session.prepare(delete(unchanged), handles).executeUpdate() == rows.size()) {
            return true;
        }
        String ours = "CASE WHEN " + unchanged + " THEN false ELSE " + CHANGED_HERE + " END";
        session.prepare(delete(ours), handles).executeUpdate();
        String left = "SELECT count(*), count(*) FILTER (WHERE " + unchanged + " OR " + ours + ") FROM " + HANDLES
                + ", " + table.sql() + " AS t WHERE " + sameKey;
        try (ResultSet counts = session.prepare(left, handles).executeQuery()) {
            counts.next();
            if (counts.getLong(2) > 0) {
                return false;
            }
            // Without a primary key, a row that is updated moves, and so looks as if it had gone.
            boolean mayHaveMoved = !table.hasPrimaryKey()
                    && !traits.deletesSpread()
                    && traits.references().isEmpty();
            if (counts.getLong(1) > 0 || mayHaveMoved) {
                throw session.stale("another writer removed or changed a row of " + table.name() + " first");
            }
            return true;
        }
    }
}
