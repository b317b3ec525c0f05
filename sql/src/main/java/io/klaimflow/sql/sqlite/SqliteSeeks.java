package io.klaimflow.sql.sqlite;

import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.sql.dialect.PageBuilder;
import io.klaimflow.sql.dialect.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One call of {@link Session#seek} on SQLite. The driver's cost for a query is greater than SQLite's for a look-up, so most
 * seeks go in groups, each as one query.
 */
record SqliteSeeks<T>(
        Session session,
        Session.SeekQuery query,
        List<Seek<String>> seeks,
        Session.SeekReader<T> row,
        PageBuilder<T> pager) {
    private static final int GROUP = 16;

    List<Page<T>> pages() throws SQLException {
        String alone = query.sql("?1", "?2");
        int next = 0;
        // For a few seeks, building the longer query would take more than it saves.
        if (seeks.size() >= 8 * GROUP) {
            String union = IntStream.range(0, GROUP).mapToObj(this::arm).collect(Collectors.joining(" UNION ALL "));
            for (; next + GROUP <= seeks.size() && pager.hasRoom(); next += GROUP) {
                readGroup(union, alone, next);
            }
        }
        for (; next < seeks.size(); next++) {
            readAlone(alone, next, seeks.get(next).afterId());
        }
        return pager.pages();
    }

    private String arm(int nth) {
        String own = query.sql("?" + (3 * nth + 1), "?" + (3 * nth + 2));
        return "SELECT *, " + nth + " FROM (" + own + " LIMIT ?" + (3 * nth + 3) + SqliteSession.UNPLANNED + ")";
    }

    private void readGroup(String union, String alone, int first) throws SQLException {
        Object[] parameters = new Object[3 * GROUP];
        for (int nth = 0; nth < GROUP; nth++) {
            Seek<String> seek = seeks.get(first + nth);
            parameters[3 * nth] = seek.key();
            parameters[3 * nth + 1] = seek.afterId();
            parameters[3 * nth + 2] = seek.rows();
        }
        try (ResultSet result = session.prepare(union, parameters).executeQuery()) {
            int arm = result.getMetaData().getColumnCount();
            int[] given = new int[GROUP];
            while (pager.hasRoom() && result.next()) {
                int nth = result.getInt(arm);
                long id = take(first + nth, result);
                if (++given[nth] == seeks.get(first + nth).rows()) {
                    // Near misses may have used up its limit.
                    readAlone(alone, first + nth, id);
                }
            }
        }
    }

    /** Rows are read as they are stepped to, so the limit is kept by stopping. */
    private void readAlone(String sql, int seek, long afterId) throws SQLException {
        if (pager.wants(seek)) {
            try (ResultSet result =
                    session.prepare(sql, seeks.get(seek).key(), afterId).executeQuery()) {
                while (pager.wants(seek) && result.next()) {
                    take(seek, result);
                }
            }
        }
    }

    private long take(int seek, ResultSet result) throws SQLException {
        T answer = row.read(seek, result);
        long id = result.getLong(1);
        pager.add(seek, id, answer == null ? 0 : result.getLong(2), answer);
        return id;
    }
}
