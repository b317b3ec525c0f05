package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.sql.dialect.PageBuilder;
import io.klaimflow.sql.dialect.RawRow;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.AbstractUserRows;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.StoredRow;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A user's table in SQLite, which every query calls {@code t}. SQL narrows the rows down, and Java decides. A row's handle is
 * its key's values; see {@link SqliteHandles}.
 */
final class SqliteUserRows extends AbstractUserRows<SqliteColumn, List<@Nullable Object>, List<@Nullable Object>> {
    /** Without an index, SQL still passes over a row about this many times as fast as Java can look at it. */
    private static final int FEW_KEYS = 16;

    /** A condition with its parameters. */
    private static final class Where {
        final List<String> conditions = new ArrayList<>(List.of("1"));
        final List<@Nullable Object> parameters = new ArrayList<>();

        void oneOf(SqliteColumn column, List<@Nullable Object> values) {
            if (!values.isEmpty()) {
                conditions.add("("
                        + String.join(" OR ", Collections.nCopies(values.size(), "t." + column.sql() + " IS ?")) + ")");
                values.forEach(this::add);
            }
        }

        void add(@Nullable Object value) {
            parameters.add(SqliteHandles.parameter(value));
        }

        String sql() {
            return " WHERE " + String.join(" AND ", conditions);
        }
    }

    private interface Visitor {
        /** Says whether to go on. The row has no id until one is asked for, since each takes memory. */
        boolean visit(RawRow row, Session.SqlCall<Long> id) throws SQLException;
    }

    private final SqliteDeferredKeys deferredKeys;
    private final SqliteScans scans;
    private final String onConflict;
    private final boolean collates;
    private final String order;
    private final String select;

    /** By their conditions. A query is long, and spelling it for each of many keys would cost more than running it. */
    private final Map<List<String>, String> queries = new HashMap<>();

    /**
     * @param mayRollBack whether a constraint of the table may end the whole transaction, as ON CONFLICT ROLLBACK does
     * @param collates whether the table may take different strings for equal
     * @param collated see {@link SqliteCatalog#collated}
     */
    SqliteUserRows(
            Session session,
            ColumnMapping<SqliteColumn> mapping,
            Traits traits,
            SqliteDeferredKeys deferredKeys,
            boolean mayRollBack,
            boolean collates,
            Set<String> collated) {
        super(session, mapping, traits);
        this.collates = collates;
        scans = new SqliteScans(session, mapping, collated);
        this.deferredKeys = deferredKeys;
        // OR ABORT is used only where needed, since it also overrides what the table's triggers ask for.
        onConflict = mayRollBack ? " OR ABORT " : " ";
        order = table.orderBy();
        select = scans.select();
    }

    private static RawRow tuple(ResultSet row) throws SQLException {
        byte[] json = row.getBytes(1);
        return new RawRow(0, json, 0, json.length);
    }

    private long id(ResultSet row) throws SQLException {
        return idOf(SqliteHandles.read(row, table.order().size()));
    }

    private void scan(Where where, Visitor visitor) {
        Session.ResultReader<Boolean> all = result -> {
            boolean more = true;
            while (more && result.next()) {
                more = visitor.visit(tuple(result), () -> id(result));
            }
            return more;
        };
        String sql = queries.computeIfAbsent(where.conditions, unused -> select + where.sql() + " ORDER BY " + order);
        session.query(sql, all, where.parameters.toArray());
    }

    @Override
    protected void stream(Pattern pattern, List<Bound> bounds, Predicate<StoredRow> visitor) {
        if (session.writes() && !deferredKeys.logs().isEmpty()) {
            // If the visitor's first write made these triggers, that would end the query.
            deferredKeys.install(session);
        }
        scans.stream(pattern, bounds, visitor);
    }

    @Override
    protected List<@Nullable StoredRow> rowsAt(List<String> places, long maxBytes) {
        return scans.at(places, maxBytes);
    }

    @Override
    protected List<@Nullable Object> handleAt(String place) {
        return SqliteHandles.parse(place);
    }

    /** The rows that may match. */
    private Where near(Pattern pattern) {
        Where where = new Where();
        List<SqliteColumn> actuals = mapping.actuals(pattern.shape());
        for (int i = 0; i < actuals.size(); i++) {
            where.oneOf(actuals.get(i), actuals.get(i).spellings(pattern.key().get(i)));
        }
        return where;
    }

    private void after(Where where, List<@Nullable Object> handle) {
        if (!handle.contains(null)) {
            where.conditions.add("(" + order + ") > (?" + ", ?".repeat(handle.size() - 1) + ")");
            handle.forEach(where::add);
            return;
        }
        // SQLite lets a primary key hold NULL, which sorts first but compares with nothing.
        StringBuilder later = new StringBuilder("CASE");
        for (int i = 0; i < handle.size(); i++) {
            later.append(" WHEN t.%1$s IS NOT ? THEN coalesce(t.%1$s > ?, t.%1$s IS NOT NULL)"
                    .formatted(table.order().get(i).sql()));
            where.add(handle.get(i));
            where.add(handle.get(i));
        }
        where.conditions.add(later + " END");
    }

    @Override
    public boolean keepsExactly(int field, Value value) {
        return super.keepsExactly(field, value)
                && !(collates
                        && value instanceof Value.Str
                        && mapping.keys().contains(mapping.fields().get(field)));
    }

    @Override
    protected Object group(Shape shape, Seek<List<Value>> seek) {
        return seek.afterId() == Seek.START;
    }

    @Override
    protected List<Page<Spaces.Row>> findTogether(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        boolean hasIndex = mapping.actuals(shape).stream()
                .anyMatch(column -> table.leadsAnIndex(column) && column.meaning() != SqliteColumn.Meaning.JSON);
        boolean areMany = seeks.size() > FEW_KEYS && seeks.get(0).afterId() == Seek.START;
        if (areMany && !hasIndex) {
            PageBuilder<Spaces.Row> pager =
                    findInOneScan(shape, seeks, maxBytes).orElse(null);
            // If the bytes ran out, they may have gone to any seek, and not to the first.
            if (pager != null && pager.hasRoom()) {
                return pager.pages();
            }
        }
        PageBuilder<Spaces.Row> pager = new PageBuilder<>(seeks, maxBytes);
        SqliteKeyLookups byKey = new SqliteKeyLookups(session, mapping, shape);
        List<Object> keys = areMany && !collates ? byKey.storedKeys(seeks) : null;
        if (keys != null) {
            byKey.visit(scans.tupleAndHandle(), keys, (seek, result) -> {
                offer(new Pattern(shape, seeks.get(seek).key()), tuple(result), () -> id(result), seek, pager);
                return pager.hasRoom();
            });
        }
        for (int i = 0; keys == null && i < seeks.size(); i++) {
            if (pager.wants(i)) {
                findOne(shape, seeks.get(i), i, pager);
            }
        }
        return pager.pages();
    }

    private void findOne(Shape shape, Seek<List<Value>> seek, int index, PageBuilder<Spaces.Row> pager) {
        Pattern pattern = new Pattern(shape, seek.key());
        Where where = near(pattern);
        if (seek.afterId() != Seek.START) {
            after(where, handle(seek.afterId()));
        }
        scan(where, (row, id) -> {
            offer(pattern, row, id, index, pager);
            return pager.wants(index);
        });
    }

    private static void offer(
            Pattern pattern, RawRow row, Session.SqlCall<Long> id, int seek, PageBuilder<Spaces.Row> pager)
            throws SQLException {
        Spaces.Row match = row.matching(pattern);
        if (match != null) {
            long rowId = id.call();
            pager.add(seek, rowId, row.length(), new Spaces.Row(rowId, match.tuple(), match.unreadable()));
        }
    }

    /** Gives nothing if it meets an unreadable row, since only SQL can tell which keys that may have. */
    private Optional<PageBuilder<Spaces.Row>> findInOneScan(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        AtomicBoolean unreadable = new AtomicBoolean();
        PageBuilder<Spaces.Row> pager = new PageBuilder<>(seeks, maxBytes);
        Map<List<Value>, List<Integer>> open = new HashMap<>();
        for (int i = 0; i < seeks.size(); i++) {
            if (pager.wants(i)) {
                open.computeIfAbsent(seeks.get(i).key(), key -> new ArrayList<>())
                        .add(i);
            }
        }
        scan(new Where(), (row, id) -> {
            List<Value> tuple = row.tuple();
            List<Value> key = tuple == null ? null : shape.keyOf(tuple);
            List<Integer> asking = open.get(key);
            if (tuple != null && asking != null) {
                Spaces.Row found = new Spaces.Row(id.call(), tuple);
                asking.forEach(seek -> pager.add(seek, found.id(), row.length(), found));
                asking.removeIf(seek -> !pager.wants(seek));
                if (asking.isEmpty()) {
                    open.remove(key);
                }
            }
            unreadable.set(tuple == null);
            return tuple != null && !open.isEmpty() && pager.hasRoom();
        });
        return unreadable.get() ? Optional.empty() : Optional.of(pager);
    }

    @Override
    public boolean canClaim(Pattern pattern) {
        return oldest(List.of(pattern), new Limit(1, 0)).lastId().isPresent();
    }

    @Override
    protected Spaces.Rows oldestFitting(List<Pattern> patterns, Limit limit) {
        Where anyNear = new Where();
        List<Where> each = patterns.stream().map(this::near).toList();
        anyNear.conditions.add("(" + Sql.join(each, " OR ", where -> String.join(" AND ", where.conditions)) + ")");
        each.forEach(where -> anyNear.parameters.addAll(where.parameters));
        Spaces.Rows rows = new Spaces.Rows(new ArrayList<>(), new ArrayList<>());
        AtomicLong bytes = new AtomicLong();
        scan(anyNear, (row, id) -> {
            List<Value> tuple = row.tuple();
            if (tuple == null) {
                new RawRow(id.call(), row.bytes(), 0, row.length()).addTo(rows, any -> true);
            } else if (patterns.stream().anyMatch(pattern -> pattern.matches(tuple))) {
                rows.readable().add(new Spaces.Row(id.call(), tuple));
            } else {
                return true;
            }
            return bytes.addAndGet(row.length()) <= limit.bytes()
                    && rows.readable().size() + rows.unreadable().size() < limit.rows();
        });
        return rows;
    }

    @Override
    protected Optional<Spaces.Rows> claimTogether(Pattern pattern, Limit limit) {
        // The rows go as a range of keys, so none may be NULL, and none may be passed over.
        if (traits().deletesSpread()
                || collates
                || !SqliteScans.identifying(table).equals(table.order())) {
            return Optional.empty();
        }
        Where where = near(pattern);
        String oldest = " FROM " + table.sql() + " AS t" + where.sql() + " ORDER BY " + order;
        Spaces.Rows rows = new Spaces.Rows(new ArrayList<>(), new ArrayList<>());
        Session.ResultReader<Integer> countIfAllMatch = result -> {
            int count = 0;
            for (long bytes = 0; count < limit.rows() && bytes <= limit.bytes() && result.next(); ) {
                byte[] json = result.getBytes(1);
                bytes += json.length;
                if (!new RawRow(++count, json, 0, json.length).addTo(rows, pattern::matches)) {
                    return -1;
                }
            }
            return count;
        };
        int count = session.query("SELECT " + scans.tuple() + oldest, countIfAllMatch, where.parameters.toArray());
        String delete = "DELETE FROM " + table.sql() + " AS t" + where.sql() + " AND (" + order + ") <= (SELECT "
                + order + oldest + " LIMIT 1 OFFSET ?" + SqliteSession.UNPLANNED + ")";
        if (count > 0
                && session.update(
                                delete,
                                Sql.append(
                                        Sql.append(where.parameters.toArray(), where.parameters.toArray()), count - 1))
                        != count) {
            throw undeletable();
        }
        return count < 0 ? Optional.empty() : Optional.of(rows);
    }

    @Override
    protected int delete(List<List<@Nullable Object>> rows) {
        if (!new SqliteDeletes(session, table).oneByOne(rows)) {
            throw undeletable();
        }
        // No other writer can have come in between.
        return rows.size();
    }

    @Override
    protected Optional<String> deleteOrRefuse(List<List<@Nullable Object>> rows) throws SQLException {
        return new SqliteDeletes(session, table).together(rows)
                ? deferredKeys.brokenByDeletes(session)
                : Optional.of(KEPT);
    }

    /** The values of all fields; those of computed columns are not used. */
    @Override
    protected List<@Nullable Object> encode(List<Value> tuple) {
        List<@Nullable Object> values = new ArrayList<>(tuple.size());
        for (int i = 0; i < tuple.size(); i++) {
            SqliteColumn column = mapping.fields().get(i);
            values.add(column.computed() ? null : column.stored(tuple.get(i)));
        }
        return values;
    }

    @Override
    protected void checkConstraintsAtOnce() {
        deferredKeys.install(session);
    }

    @Override
    protected void write(List<List<@Nullable Object>> rows) throws SQLException {
        new SqliteUpsert(session, mapping, onConflict, traits().hasIndependentPuts() && !collates).write(rows);
    }
}
