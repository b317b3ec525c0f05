package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.TupleFinder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Function;

/** Merges the matches of several patterns in one space in the order of their ids, reading few more rows than it returns. */
record OldestMatches(Session session, Function<Shape, TupleFinder> finders) {
    /** One pattern's matches that have been read and not given yet. */
    private final class Cursor {
        private final Pattern pattern;
        private final Deque<Spaces.Row> rows = new ArrayDeque<>();
        private long afterId = Seek.START;
        private int pageRows;
        private boolean more = true;

        Cursor(Pattern pattern, int pageRows) {
            this.pattern = pattern;
            this.pageRows = pageRows;
        }

        /** Says whether there is a row. */
        boolean fill(int mostRows, long maxBytes) {
            while (rows.isEmpty() && more) {
                Page<Spaces.Row> page = finders.apply(pattern.shape())
                        .findToClaim(
                                session, new Seek<>(pattern.key(), afterId, Math.min(pageRows, mostRows)), maxBytes);
                rows.addAll(page.rows());
                afterId = page.lastId();
                more = page.more();
                pageRows = Math.min(mostRows, 2 * pageRows);
            }
            return !rows.isEmpty();
        }
    }

    /**
     * @param lastId the highest id from before the first query. Each query may see more commits than the one before, and a row
     *     that only a later one sees could overtake a row of the same writer that an earlier one missed.
     */
    List<Spaces.Row> read(List<Pattern> patterns, long lastId, Limit limit) {
        long bytesEach = limit.bytes() / patterns.size();
        PriorityQueue<Cursor> cursors = new PriorityQueue<>(
                Comparator.comparingLong(cursor -> cursor.rows.element().id()));
        patterns.stream()
                .distinct()
                .map(pattern -> new Cursor(pattern, limit.rows() / patterns.size() + 1))
                .filter(cursor -> cursor.fill(limit.rows(), bytesEach))
                .forEach(cursors::add);
        List<Spaces.Row> oldest = new ArrayList<>();
        long bytes = 0;
        while (!cursors.isEmpty() && oldest.size() < limit.rows() && bytes <= limit.bytes()) {
            Cursor cursor = cursors.remove();
            Spaces.Row row = cursor.rows.remove();
            if (row.id() > lastId) {
                break;
            }
            if (oldest.isEmpty() || oldest.get(oldest.size() - 1).id() != row.id()) {
                oldest.add(row);
                bytes += row.unreadable() != null
                        ? limit.bytes()
                        : row.tuple().stream().mapToLong(Value::weight).sum();
            }
            if (oldest.size() < limit.rows()
                    && bytes <= limit.bytes()
                    && cursor.fill(limit.rows() - oldest.size(), bytesEach)) {
                cursors.add(cursor);
            }
        }
        return oldest;
    }
}
