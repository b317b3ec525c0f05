package io.klaimflow.sql.postgres;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Json;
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
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A user's table in PostgreSQL, which every statement calls {@code t}. A row's handle is a JSON array of its key's texts and a
 * hash of its tuple, so that a row which someone has changed since it was read is not deleted unseen.
 */
final class PostgresUserRows extends AbstractUserRows<PostgresColumn, String, List<Value>> {
    /** Up to this many keys are sought one by one even without an index, since each search can stop at its first match. */
    private static final int FEW_KEYS = 4;

    private static final String SEEKS =
            "unnest(?::text[]::jsonb[], ?::text[]::jsonb[], ?::integer[]) WITH ORDINALITY AS seek (key, after, wanted, ordinal)";

    private static final String HANDLE = "to_json(place || hashtextextended(tuple, 0)::text)::text";

    private record Group(List<PostgresColumn.Search> searches, boolean resumes) {}

    private final PostgresSession postgres;
    private final PostgresRowSql rowSql;
    private final PostgresSets sets;
    private final String order;
    private final String placeAndTuple;

    PostgresUserRows(PostgresSession session, ColumnMapping<PostgresColumn> mapping, Traits traits, PostgresSets sets) {
        super(session, mapping, traits);
        this.sets = sets;
        postgres = session;
        rowSql = new PostgresRowSql(mapping);
        order = table.orderBy();
        placeAndTuple = rowSql.placeAndTuple(table.order());
    }

    @Override
    protected Object group(Shape shape, Seek<List<Value>> seek) {
        return new Group(rowSql.searches(shape, seek.key()), seek.afterId() != Seek.START);
    }

    private boolean hasIndex(Shape shape, List<Value> key) {
        List<PostgresColumn> actuals = mapping.actuals(shape);
        return IntStream.range(0, key.size())
                .anyMatch(i -> table.leadsAnIndex(actuals.get(i))
                        && actuals.get(i).search(key.get(i)).canUseIndex());
    }

    /** Compares the row's key with the one in a handle. */
    private String keyIs(String operator, String handle) {
        Function<PostgresColumn, String> fromHandle =
                column -> "(" + handle + " ->> " + table.order().indexOf(column) + ")::" + column.type();
        return "(" + order + ") " + operator + " (" + Sql.join(table.order(), ", ", fromHandle) + ")";
    }

    /** Turns a query's place and tuple into handle, size and tuple, and cuts it off as {@link PostgresSession#withinBytes} does. */
    private static String withHandles(String sql, String otherColumns) {
        return PostgresSession.withinBytes(
                "*",
                "SELECT " + HANDLE + " AS handle, octet_length(tuple) AS size, tuple" + otherColumns + " FROM (" + sql
                        + ") AS matching");
    }

    private RawRow read(ResultSet row) throws SQLException {
        byte[] json = row.getBytes(3);
        return new RawRow(idOf(row.getString(1)), json, 0, json.length);
    }

    @Override
    protected List<Page<Spaces.Row>> findTogether(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        Seek<List<Value>> sample = seeks.get(0);
        boolean resumes = sample.afterId() != Seek.START;
        String where = " WHERE " + rowSql.matches(shape, sample.key(), "seek.key")
                + (resumes ? " AND " + keyIs(">", "seek.after") : "");
        String lock = lock();
        String keyByKey = "SELECT place, tuple, ordinal FROM " + SEEKS + ", LATERAL (SELECT " + placeAndTuple + " FROM "
                + table.sql() + " AS t" + where + " ORDER BY " + order + " LIMIT seek.wanted" + lock + ") AS answer";
        List<String> ranks =
                IntStream.range(0, table.order().size()).mapToObj(i -> "by" + i).toList();
        String inOneScan =
                "SELECT place, tuple, ordinal FROM (SELECT *, row_number() OVER (PARTITION BY ordinal ORDER BY "
                        + String.join(", ", ranks)
                        + ") AS rank FROM (SELECT " + placeAndTuple + ", seek.ordinal, seek.wanted, " + order + " FROM "
                        + SEEKS + ", " + table.sql() + " AS t" + where + lock
                        + ") AS found (place, tuple, ordinal, wanted, " + String.join(", ", ranks)
                        + ")) AS ranked WHERE rank <= wanted ORDER BY ordinal, rank";
        String sql = seeks.size() <= FEW_KEYS || hasIndex(shape, sample.key()) ? keyByKey : inOneScan;
        Session.ResultReader<List<Page<Spaces.Row>>> pages = result -> {
            PageBuilder<Spaces.Row> pager = new PageBuilder<>(seeks, maxBytes);
            while (result.next()) {
                int seek = result.getInt(4) - 1;
                RawRow row = read(result);
                Pattern pattern = new Pattern(shape, seeks.get(seek).key());
                pager.add(seek, row.id(), row.length(), row.matching(pattern));
            }
            return pager.pages();
        };
        return postgres.queryByStatistics(
                withHandles(sql, ", ordinal"),
                pages,
                seeks.stream().map(seek -> Json.writeTuple(seek.key())).toArray(String[]::new),
                seeks.stream()
                        .map(seek -> resumes ? handle(seek.afterId()) : "null")
                        .toArray(String[]::new),
                seeks.stream().mapToInt(Seek::rows).toArray(),
                Math.max(0, maxBytes));
    }

    /** This lock lets rows of other tables refer to the row meanwhile. */
    private String lock() {
        return locksWhatIsFound ? " FOR NO KEY UPDATE OF t" : "";
    }

    @Override
    protected void stream(Pattern pattern, List<Bound> bounds, Predicate<StoredRow> visitor) {
        PostgresCursor.stream(
                postgres,
                rowSql.fromMatches(postgres, pattern, bounds).within("SELECT " + placeAndTuple, " ORDER BY " + order),
                HANDLE,
                visitor);
    }

    @Override
    protected List<@Nullable StoredRow> rowsAt(List<String> places, long maxBytes) {
        // A row that is updated leaves its ctid, so one with another tuple there is a stranger.
        String sql = "SELECT place, coalesce(tuple, '') AS tuple FROM unnest(?::text[]::jsonb[]) AS wanted (handle)"
                + " LEFT JOIN LATERAL (SELECT " + placeAndTuple + " FROM " + table.sql() + " AS t WHERE "
                + keyIs("=", "wanted.handle") + (table.hasPrimaryKey() ? "" : " AND " + unchanged("wanted.handle"))
                + " LIMIT 1" + lock() + ") AS answer ON true";
        Session.ResultReader<List<@Nullable StoredRow>> each = result -> {
            List<@Nullable StoredRow> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(result.getLong(2) == 0 ? null : new StoredRow(result.getString(1), result.getBytes(3)));
            }
            return rows;
        };
        return postgres.queryByStatistics(
                withHandles(sql, ""), each, places.toArray(String[]::new), Math.max(0, maxBytes));
    }

    @Override
    protected String handleAt(String place) {
        return place;
    }

    private String unchanged(String handle) {
        return "hashtextextended(" + rowSql.tuple() + ", 0) = (" + handle + " ->> -1)::bigint";
    }

    /** Takes {@link #keys} as its parameter. */
    private String fromMatches(List<Pattern> patterns) {
        return " FROM (SELECT ?::jsonb AS keys) AS seek, " + table.sql() + " AS t WHERE "
                + IntStream.range(0, patterns.size())
                        .mapToObj(i -> "("
                                + rowSql.matches(
                                        patterns.get(i).shape(), patterns.get(i).key(), "seek.keys -> " + i) + ")")
                        .collect(Collectors.joining(" OR "));
    }

    private static String keys(List<Pattern> patterns) {
        return "[" + Sql.join(patterns, ",", pattern -> Json.writeTuple(pattern.key())) + "]";
    }

    @Override
    public boolean canClaim(Pattern pattern) {
        return fits(pattern.shape())
                && postgres.queryByStatistics(
                        "SELECT 1" + fromMatches(List.of(pattern)) + " LIMIT 1",
                        ResultSet::next,
                        keys(List.of(pattern)));
    }

    @Override
    protected Spaces.Rows oldestFitting(List<Pattern> patterns, Limit limit) {
        String sql = "SELECT " + placeAndTuple + oldestOf(patterns);
        return RawRow.parseAll(postgres.queryByStatistics(
                withHandles(sql, ""), Session.each(this::read), keys(patterns), limit.rows(), limit.bytes()));
    }

    @Override
    protected Optional<Spaces.Rows> claimTogether(Pattern pattern, Limit limit) {
        if (!sets.deletes()) {
            return Optional.empty();
        }
        String locked = "SELECT t.ctid AS place, " + rowSql.tuple() + " AS tuple" + oldestOf(List.of(pattern));
        StringJoiner places = new StringJoiner("\",\"", "{\"", "\"}");
        List<RawRow> rows = postgres.queryByStatistics(
                PostgresSession.withinBytes(
                        "place, tuple", "SELECT *, octet_length(tuple) AS size FROM (" + locked + ") AS locked"),
                Session.each(row -> {
                    places.add(row.getString(1));
                    byte[] json = row.getBytes(2);
                    return new RawRow(row.getRow(), json, 0, json.length);
                }),
                keys(List.of(pattern)),
                limit.rows(),
                limit.bytes());
        // In the same statement, the delete would not see a row that another writer has just updated.
        String delete = "DELETE FROM " + table.sql() + " WHERE ctid = ANY (?::text::tid[])";
        if (!rows.isEmpty() && session.update(delete, places.toString()) != rows.size()) {
            throw undeletable();
        }
        return Optional.of(RawRow.parseAll(rows));
    }

    /** Takes {@link #keys} and the number of rows as its parameters. */
    private String oldestOf(List<Pattern> patterns) {
        return fromMatches(patterns) + " ORDER BY " + order + " LIMIT ? FOR UPDATE OF t SKIP LOCKED";
    }

    @Override
    protected int delete(List<String> rows) {
        return deletes().asRead(rows);
    }

    @Override
    protected Optional<String> deleteOrRefuse(List<String> rows) throws SQLException {
        return deletes().all(rows, traits()) ? Optional.empty() : Optional.of(KEPT);
    }

    private PostgresDeletes deletes() {
        return new PostgresDeletes(session, table, keyIs("=", "gone.handle"), unchanged("gone.handle"));
    }

    @Override
    protected List<Value> encode(List<Value> fields) {
        List<Value> row = new ArrayList<>(fields.size());
        for (int i = 0; i < fields.size(); i++) {
            PostgresColumn column = mapping.fields().get(i);
            row.add(column.computed() ? Value.NULL : fields.get(i));
            column.checkWritable(row.get(i));
        }
        return row;
    }

    @Override
    protected void checkConstraintsAtOnce() {
        session.execute("SET CONSTRAINTS ALL IMMEDIATE");
    }

    @Override
    protected void write(List<List<Value>> rows) throws SQLException {
        new PostgresUpsert(session, mapping, sets.puts()).write(rows);
    }

    @Override
    protected void requireIdsLeft() {
        PostgresCatalog.outgrownColumn(session, table).ifPresent(column -> {
            throw session.refusal("the sequence of " + table.name() + "." + column
                    + " has outgrown the column; widen that, and run again");
        });
    }
}
