package io.klaimflow.sql;

import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Seek;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Spaces;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Matching in SQLite, which cannot compare JSON by value: SQL narrows the rows down, and Java decides. */
final class SqliteMatcher implements Matcher {
    private static final int KEY_FIELDS = 4;
    private static final int TYPED_FIELDS = 32;

    /** A claim reads rows up to this size as one string, which is much quicker, and the larger ones singly. */
    private static final int INLINE_BYTES = 1024;

    private static final int PAGE_ROWS = 8192;

    private final String table;
    private final String createIndex;
    private final String candidates;
    private final String page;

    SqliteMatcher(Space space, Shape shape, boolean indexed) {
        table = Names.quotedTable(space);
        List<String> rules = new ArrayList<>(
                List.of("json_array_length(tuple) = " + shape.rules().size()));
        List<String> columns = new ArrayList<>();
        StringBuilder sameKey = new StringBuilder();
        for (int i = 0; i < shape.rules().size(); i++) {
            SqliteKeys field = SqliteKeys.field("tuple", i);
            String admits = field.admits(shape.rules().get(i));
            if (admits != null && rules.size() <= TYPED_FIELDS) {
                rules.add(admits);
            } else if (shape.rules().get(i) == FieldRule.ACTUAL && columns.size() < KEY_FIELDS) {
                sameKey.append(" AND " + field.key() + " = "
                        + SqliteKeys.field("?1", columns.size()).key());
                columns.add(field.key());
            }
        }
        columns.add("id");
        String index = Names.index(space, shape);
        String fits = " WHERE " + String.join(" AND ", rules);
        String source = " FROM " + table + (indexed ? " INDEXED BY " + index : "") + fits + sameKey
                + " AND id > ?2 ORDER BY id";
        createIndex = "CREATE INDEX " + index + " ON " + table + " (" + String.join(", ", columns) + ")" + fits;
        candidates = "SELECT id, octet_length(tuple), tuple" + source;
        page = "SELECT group_concat(line, '') FROM (SELECT concat(id, ' ', octet_length(tuple), ' ',"
                + " iif(octet_length(tuple) <= " + INLINE_BYTES + ", tuple, '')) AS line" + source + " LIMIT ?3"
                + SqliteSession.UNPLANNED + ")";
    }

    @Override
    public String createIndex() {
        return createIndex;
    }

    @Override
    public String candidates() {
        return candidates;
    }

    @Override
    public boolean canClaim(Session session, Pattern pattern) {
        Session.Reader<Boolean> any = result -> {
            Spaces.Rows rows = new Spaces.Rows(new ArrayList<>(), new ArrayList<>());
            while (result.next()) {
                if (RawRow.read(result).addTo(rows, pattern::matches)) {
                    return true;
                }
            }
            return false;
        };
        return session.query(candidates, any, Json.writeTuple(pattern.key()), Seek.START);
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
            Lines lines = new Lines(session.query(page, SqliteMatcher::onlyValue, key, afterId, asked));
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
