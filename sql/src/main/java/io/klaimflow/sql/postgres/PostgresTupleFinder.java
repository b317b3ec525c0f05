package io.klaimflow.sql.postgres;

import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Hashes;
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
import io.klaimflow.sql.dialect.RawRow;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.dialect.TupleFinder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Matching in PostgreSQL. jsonb compares by value, so the SQL is exact; the index holds a hash, so keys may be long. */
final class PostgresTupleFinder implements TupleFinder {
    private static final int HASHED_FIELDS = 8;

    /** An index's predicate has to fit in one row of the catalogue, so the types of later fields are left to the query. */
    private static final int INDEXED_TYPES = 32;

    /** The cast costs nothing on our own tables, and lets a table that the user made have json or text. */
    private static final String TUPLE = "tuple::jsonb";

    private final Space space;
    private final List<String> actuals;

    private final Shape shape;
    private final boolean indexed;
    private final String id;
    private final String where;

    /** Has no ORDER BY yet, so that a condition can follow. */
    private final Session.SeekQuery candidates;

    private final String head;
    private final String claim;

    PostgresTupleFinder(Space space, Shape shape, boolean indexed) {
        this.space = space;
        this.shape = shape;
        this.indexed = indexed;
        actuals = shape.actuals().stream().map(PostgresTupleFinder::field).toList();
        String size = PostgresDialect.SYNTAX.tupleSize() + " AS size";
        String table = Identifiers.quotedTable(space);
        String inIndex = fits(shape, INDEXED_TYPES);
        String fitsWholly = fits(shape, Integer.MAX_VALUE);
        where = " WHERE " + inIndex + (inIndex.equals(fitsWholly) ? "" : " AND " + fitsWholly);
        id = indexed ? Session.INDEXED_ID : "id";
        String byParameters =
                " FROM " + table + where + sameKey(i -> "?::jsonb") + " AND " + id + " > ? ORDER BY " + id;
        candidates = TupleFinder.cached((key, afterId) -> "SELECT id, " + size + ", tuple FROM " + table + where
                + sameKey(i -> "(" + key + "::jsonb -> " + i + ")") + " AND " + id + " > " + afterId);
        head = "SELECT id" + byParameters + " LIMIT 1";
        String locked = "SELECT ctid AS place, " + size + byParameters + " LIMIT ? FOR UPDATE SKIP LOCKED";
        claim = "DELETE FROM " + table + " WHERE ctid = ANY (ARRAY (" + PostgresSession.withinBytes("place", locked)
                + ")) RETURNING id, 0, tuple";
    }

    /** See {@link io.klaimflow.sql.dialect.Dialect#firstMatch}. */
    String firstMatch(String schema) {
        return "SELECT id, 0, tuple FROM " + schema + "." + Identifiers.quotedTable(space) + " AS space" + where
                + sameKey(i -> "((SELECT key FROM given)::jsonb -> " + i + ")") + " AND " + id
                + " > (SELECT after_id FROM given) ORDER BY " + id
                + " LIMIT 1 FOR UPDATE OF space SKIP LOCKED";
    }

    private static String field(int index) {
        return "(" + TUPLE + " -> " + index + ")";
    }

    /**
     * The arity and the types. As one CASE, its tests run in order, so that no cast meets a row of another type, and the
     * planner cannot see that a wider shape's index would do too.
     */
    private static String fits(Shape shape, int mostTypes) {
        int types = 0;
        List<String> misfits = new ArrayList<>();
        misfits.add("jsonb_typeof(" + TUPLE + ") IS DISTINCT FROM 'array'");
        misfits.add("jsonb_array_length(" + TUPLE + ") <> " + shape.rules().size());
        for (int i = 0; i < shape.rules().size(); i++) {
            FieldRule rule = shape.rules().get(i);
            String type = PostgresColumn.jsonType(rule);
            if (type == null || ++types > mostTypes) {
                continue;
            }
            misfits.add("jsonb_typeof(" + field(i) + ") <> '" + type + "'");
            if (rule == FieldRule.INT) {
                misfits.add("trunc(" + field(i) + "::numeric) <> " + field(i) + "::numeric");
            }
        }
        // Shapes that differ only in their actual fields would have one predicate, and could stand in for each other.
        misfits.add("jsonb_typeof(" + TUPLE + ") = '" + Hashes.hex(shape.code(), 8) + "'");
        return "CASE WHEN " + String.join(" THEN false WHEN ", misfits) + " THEN false ELSE true END";
    }

    /** Each field has its own seed, so that equal fields do not cancel out and their order counts. */
    private String hash(IntFunction<String> value) {
        return IntStream.range(0, Math.min(HASHED_FIELDS, actuals.size()))
                .mapToObj(i -> "jsonb_hash_extended(" + value.apply(i) + ", " + (i + 1) + ")")
                .collect(Collectors.joining(" # ", "(", ")"));
    }

    private String sameKey(IntFunction<String> value) {
        StringBuilder same =
                new StringBuilder(actuals.isEmpty() ? "" : " AND " + hash(actuals::get) + " = " + hash(value));
        for (int i = 0; i < actuals.size(); i++) {
            same.append(" AND ").append(actuals.get(i)).append(" = ").append(value.apply(i));
        }
        return same.toString();
    }

    /** The parameters of {@link #sameKey}. */
    private static Object[] key(Pattern pattern) {
        List<String> fields = pattern.key().stream().map(Json::write).toList();
        return Stream.concat(fields.stream().limit(HASHED_FIELDS), fields.stream())
                .toArray();
    }

    @Override
    public void createIndex(Session session) {
        String columns = (actuals.isEmpty() ? "" : hash(actuals::get) + ", ") + Session.INDEXED_ID;
        session.execute("CREATE INDEX " + Identifiers.index(space, shape) + " ON " + Identifiers.quotedTable(space)
                + " (" + columns + ") WHERE " + fits(shape, INDEXED_TYPES));
    }

    @Override
    public boolean isIndexed() {
        return indexed;
    }

    @Override
    public List<Page<Spaces.Row>> find(Session session, List<Seek<List<Value>>> seeks, long maxBytes) {
        return TupleFinder.seek(session, ordered("", ""), shape, seeks, maxBytes);
    }

    private Session.SeekQuery ordered(String condition, String lock) {
        return (key, afterId) -> candidates.sql(key, afterId) + condition + " ORDER BY " + id + lock;
    }

    /** The bound is on the very expression that orders the rows, so that it ends the walk of the index. */
    @Override
    public Page<Spaces.Row> findUpTo(Session session, Seek<List<Value>> seek, long lastId, long maxBytes) {
        Session.SeekQuery query = ordered(" AND " + id + " <= " + lastId, "");
        return TupleFinder.seek(session, query, shape, List.of(seek), maxBytes).get(0);
    }

    @Override
    public Page<Spaces.Row> findToClaim(Session session, Seek<List<Value>> seek, long maxBytes) {
        Pattern pattern = new Pattern(shape, seek.key());
        OptionalLong afterId =
                seek.afterId() == Seek.START ? start(session, pattern, key(pattern)) : OptionalLong.of(seek.afterId());
        if (afterId.isEmpty()) {
            return new Page<>(List.of(), seek.afterId(), false);
        }
        Seek<List<Value>> fromFirst = new Seek<>(seek.key(), afterId.getAsLong(), seek.rows());
        return TupleFinder.seek(session, ordered("", session.lockedOrSkipped()), shape, List.of(fromFirst), maxBytes)
                .get(0);
    }

    @Override
    public boolean canClaim(Session session, Pattern pattern) {
        return start(session, pattern, key(pattern)).isPresent();
    }

    @Override
    public Spaces.Rows claim(Session session, Pattern pattern, Limit limit) {
        Object[] key = key(pattern);
        OptionalLong afterId = start(session, pattern, key);
        if (afterId.isEmpty()) {
            return RawRow.parseAll(List.of());
        }
        List<RawRow> rows =
                session.list(claim, RawRow::read, Sql.append(key, afterId.getAsLong(), limit.rows(), limit.bytes()));
        rows.sort(Comparator.comparingLong(RawRow::id));
        return RawRow.parseAll(rows);
    }

    private OptionalLong start(Session session, Pattern pattern, Object[] key) {
        return session.start(List.of(space, pattern), afterId -> session.firstLong(head, Sql.append(key, afterId)));
    }
}
