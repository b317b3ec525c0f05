package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.PageBuilder;
import io.klaimflow.sql.dialect.RawRow;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.TupleFinder;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Matching in SQLite, which cannot compare JSON by value: SQL narrows the rows down, and Java decides. */
final class SqliteTupleFinder implements TupleFinder {

    /** A claim reads rows up to this size as one string, which is much quicker, and the larger ones singly. */
    private static final int INLINE_BYTES = 1024;

    private static final int PAGE_ROWS = 8192;
    private static final int FEW_SEEKS = 16;

    private static final String COLUMNS = "SELECT id, octet_length(tuple), tuple";

    private final Space space;
    private final Shape shape;
    private final String table;
    private final boolean indexed;
    private final Session.SeekQuery source;
    private final Session.SeekQuery candidates;
    private final String page;

    SqliteTupleFinder(Space space, Shape shape, @Nullable SqliteIndex index) {
        this.space = space;
        this.shape = shape;
        table = Identifiers.quotedTable(space);
        indexed = index != null;
        source = TupleFinder.cached(source(index));
        candidates = TupleFinder.cached(ordered(source, ""));
        page = "SELECT group_concat(line, '') FROM (SELECT concat(id, ' ', octet_length(tuple), ' ',"
                + " iif(octet_length(tuple) <= " + INLINE_BYTES + ", tuple, '')) AS line" + source.sql("?1", "?2")
                + " ORDER BY id LIMIT ?3" + SqliteSession.UNPLANNED + ")";
    }

    /** A query's FROM and WHERE clauses. Without an index, it still narrows the rows down as the shape's own would. */
    private Session.SeekQuery source(@Nullable SqliteIndex index) {
        SqliteIndex used = index == null ? SqliteIndex.own(space, shape) : index;
        String fits = SqliteIndex.fits(shape);
        String from = " FROM " + table + (index == null ? "" : " INDEXED BY " + index.name()) + " WHERE " + fits
                + (used.predicate().equals(fits) ? "" : " AND " + used.predicate());
        return (key, afterId) -> from + used.condition().apply(key) + " AND id > " + afterId;
    }

    /** See {@link io.klaimflow.sql.dialect.Dialect#firstMatch}. The planner picks the index, if there is one. */
    static String firstMatch(String schema, Space space, Shape shape) {
        SqliteIndex index = SqliteIndex.own(space, shape);
        return "SELECT id, 0, tuple FROM " + schema + "." + Identifiers.quotedTable(space) + " WHERE "
                + index.predicate() + index.condition().apply("(SELECT key FROM given)")
                + " AND id > (SELECT after_id FROM given) ORDER BY id LIMIT 1";
    }

    private static Session.SeekQuery ordered(Session.SeekQuery source, String condition) {
        return (key, afterId) -> COLUMNS + source.sql(key, afterId) + condition + " ORDER BY id";
    }

    @Override
    public void createIndex(Session session) {
        SqliteIndex own = SqliteIndex.own(space, shape);
        session.execute((own.isAffordable(session) ? own : SqliteIndex.common(space, shape)).create());
    }

    @Override
    public boolean isIndexed() {
        return indexed;
    }

    @Override
    public List<Page<Spaces.Row>> find(Session session, List<Seek<List<Value>>> seeks, long maxBytes) {
        // A space that instances wait at is mostly empty.
        if (seeks.size() > FEW_SEEKS && !session.hasRows("SELECT 1 FROM " + table + " LIMIT 1")) {
            return new PageBuilder<Spaces.Row>(seeks, maxBytes).pages();
        }
        return PageBuilder.inGroups(
                seeks,
                seek -> SqliteIndex.leaves(seek.key()),
                maxBytes,
                (leaves, some, bytes) -> TupleFinder.seek(session, candidates(session, leaves), shape, some, bytes));
    }

    /** Which members a program's keys have shows only when it runs, so their index is made at the first such look-up. */
    private Session.SeekQuery candidates(Session session, List<List<String>> leaves) {
        if (leaves.isEmpty() || !indexed) {
            return candidates;
        }
        SqliteIndex index = SqliteIndex.byMembers(space, shape, leaves);
        if (!index.exists(session)) {
            if (!session.writes() || !index.isAffordable(session)) {
                return candidates;
            }
            session.execute(index.create());
        }
        return ordered(source(index), "");
    }

    @Override
    public Page<Spaces.Row> findUpTo(Session session, Seek<List<Value>> seek, long lastId, long maxBytes) {
        Session.SeekQuery query = ordered(source, " AND id <= " + lastId);
        return TupleFinder.seek(session, query, shape, List.of(seek), maxBytes).get(0);
    }

    @Override
    public Page<Spaces.Row> findToClaim(Session session, Seek<List<Value>> seek, long maxBytes) {
        return find(session, List.of(seek), maxBytes).get(0);
    }

    @Override
    public boolean canClaim(Session session, Pattern pattern) {
        Session.ResultReader<Boolean> any = result -> {
            Spaces.Rows rows = new Spaces.Rows(new ArrayList<>(), new ArrayList<>());
            while (result.next()) {
                if (RawRow.read(result).addTo(rows, pattern::matches)) {
                    return true;
                }
            }
            return false;
        };
        return session.query(candidates.sql("?1", "?2"), any, Json.writeTuple(pattern.key()), Seek.START);
    }

    @Override
    public Spaces.Rows claim(Session session, Pattern pattern, Limit limit) {
        String key = Json.writeTuple(pattern.key());
        Spaces.Rows rows = new Spaces.Rows(new ArrayList<>(), new ArrayList<>());
        List<Long> taken = new ArrayList<>();
        long bytes = 0;
        long afterId = Seek.START;
        long seen = 0;
        for (boolean more = true; more && taken.size() < limit.rows() && bytes <= limit.bytes(); ) {
            // Pages grow with the near misses, so that a long run of them takes few queries.
            long asked = Math.min(PAGE_ROWS, limit.rows() - taken.size() + (seen - taken.size()));
            long seenBefore = seen;
            Lines lines = new Lines(session.query(page, SqliteTupleFinder::onlyValue, key, afterId, asked));
            while (lines.hasNext() && taken.size() < limit.rows() && bytes <= limit.bytes()) {
                RawRow row = lines.next(session);
                afterId = row.id();
                seen++;
                if (row.addTo(rows, pattern::matches)) {
                    taken.add(row.id());
                    bytes += row.length();
                }
            }
            more = seen - seenBefore == asked;
        }
        session.deleteAll(table, taken);
        return rows;
    }

    private static byte[] onlyValue(ResultSet result) throws SQLException {
        result.next();
        return Objects.requireNonNullElse(result.getBytes(1), new byte[0]);
    }

    /** A page: for each row its id, a space, its size, a space and, if that is small, its tuple. */
    private final class Lines {
        private final byte[] text;
        private int at;

        Lines(byte[] text) {
            this.text = text;
        }

        boolean hasNext() {
            return at < text.length;
        }

        RawRow next(Session session) {
            long id = number();
            int size = (int) number();
            if (size > INLINE_BYTES) {
                return session.first("SELECT id, 0, tuple FROM " + table + " WHERE id = ?", RawRow::read, id)
                        .orElseThrow();
            }
            at += size;
            return new RawRow(id, text, at - size, size);
        }

        private long number() {
            boolean negative = text[at] == '-';
            long value = 0;
            for (at += negative ? 1 : 0; text[at] != ' '; at++) {
                value = value * 10 + (text[at] - '0');
            }
            at++;
            return negative ? -value : value;
        }
    }
}
