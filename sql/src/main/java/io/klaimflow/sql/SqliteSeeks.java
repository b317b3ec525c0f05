package io.klaimflow.sql;

import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * One call of {@link Session#seek} on SQLite. The driver's cost for a query is greater than SQLite's for a look-up, so most
 * seeks go in groups, each as one query.
 */
final class SqliteSeeks<T> {
    private static final int GROUP = 16;

    /** A seek's key or its id. A quoted name may look like one. */
    private static final Pattern PARAMETER = Pattern.compile("\"[^\"]*\"|\\?([12])");

    private final Session session;
    private final String sql;
    private final List<Seek<String>> seeks;
    private final Session.Filter<T> row;
    private final Pager<T> pager;

    SqliteSeeks(Session session, String sql, List<Seek<String>> seeks, long maxBytes, Session.Filter<T> row) {
        this.session = session;
        this.sql = sql;
        this.seeks = seeks;
        this.row = row;
        this.pager = new Pager<>(seeks, maxBytes);
    }

    List<Page<T>> pages() throws SQLException {
        int next = 0;
        // For a few, spelling the longer query would take more than it saves.
        if (seeks.size() >= 8 * GROUP) {
            String union = IntStream.range(0, GROUP).mapToObj(this::arm).collect(Collectors.joining(" UNION ALL "));
            for (; next + GROUP <= seeks.size() && pager.hasRoom(); next += GROUP) {
                readGroup(union, next);
            }
        }
        for (; next < seeks.size(); next++) {
            readAlone(next, seeks.get(next).afterId());
        }
        return pager.pages();
    }

    private String arm(int nth) {
        String own = PARAMETER
                .matcher(sql)
                .replaceAll(
                        found -> found.group(1) == null ? "$0" : "?" + (3 * nth + Integer.parseInt(found.group(1))));
        return "SELECT *, " + nth + " FROM (" + own + " LIMIT ?" + (3 * nth + 3) + SqliteSession.UNPLANNED + ")";
    }

    private void readGroup(String union, int first) throws SQLException {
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
                    readAlone(first + nth, id);
                }
            }
        }
    }

    /** Rows are read as they are stepped to, so the limit is kept by stopping. */
    private void readAlone(int seek, long afterId) throws SQLException {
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
