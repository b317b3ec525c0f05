package io.klaimflow.sql.store;

import io.klaimflow.runtime.model.Count;
import io.klaimflow.sql.dialect.Session;
import java.util.OptionalLong;

/**
 * Counts a table's rows in bounded time. A small table is counted exactly. For a large one, the range of ids is cut into
 * sections, and each is estimated from the density of its first rows.
 */
record RowCounter(Session session, String table) {
    private static final int COUNTED_EXACTLY = 50_000;
    private static final int SECTIONS = 32;
    private static final int COUNTED_IN_SECTION = 2000;

    /** The first rows of a range, and the ids at which they begin and end. */
    private record Head(long rows, long firstId, long lastId) {}

    Count count() {
        Head head = head(Long.MIN_VALUE, Long.MAX_VALUE, COUNTED_EXACTLY + 1);
        if (head.rows() <= COUNTED_EXACTLY) {
            return Count.exactly(head.rows());
        }
        long lastId = lastIdUpTo(Long.MAX_VALUE).orElse(head.lastId());
        long width = lastId / SECTIONS - head.lastId() / SECTIONS;
        double rows = head.rows();
        for (int section = 0; section < SECTIONS && head.lastId() < lastId; section++) {
            long afterId = head.lastId() + section * width;
            if (afterId < lastId) {
                rows += estimate(afterId + 1, section == SECTIONS - 1 ? lastId : afterId + width);
            }
        }
        return new Count(Math.round(rows), Count.Precision.ABOUT);
    }

    private double estimate(long fromId, long toId) {
        Head head = head(fromId, toId, COUNTED_IN_SECTION);
        if (head.rows() < COUNTED_IN_SECTION) {
            return head.rows();
        }
        double density = head.rows() / (head.lastId() - head.firstId() + 1.0);
        return head.rows() + density * Math.max(0, lastIdUpTo(toId).orElse(head.lastId()) - head.lastId());
    }

    private Head head(long fromId, long toId, int rows) {
        String sql = "SELECT count(*), min(id), max(id) FROM (SELECT id FROM " + table
                + " WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?) AS head";
        return session.first(sql, row -> new Head(row.getLong(1), row.getLong(2), row.getLong(3)), fromId, toId, rows)
                .orElseThrow();
    }

    OptionalLong lastIdUpTo(long id) {
        return session.firstLong("SELECT id FROM " + table + " WHERE id <= ? ORDER BY id DESC LIMIT 1", id);
    }
}
