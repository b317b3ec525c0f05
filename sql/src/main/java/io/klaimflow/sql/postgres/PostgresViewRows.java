package io.klaimflow.sql.postgres;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.sql.dialect.PageBuilder;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.AbstractViewRows;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.Condition;
import io.klaimflow.sql.usertable.StoredRow;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Predicate;

/** A user's view, materialized view or foreign table in PostgreSQL, where NULL comes last. */
final class PostgresViewRows extends AbstractViewRows<PostgresColumn> {
    /** Of the types that have no family of their own. Any other may have no order, as json has none, and goes by its text. */
    private static final Set<String> ORDERED = Set.of(
            "real", "double precision", "bytea", "interval", "time without time zone", "time with time zone", "inet");

    private record Group(List<PostgresColumn.Search> searches, boolean resumes) {}

    private final PostgresSession postgres;
    private final PostgresRowSql rows;
    private final List<PostgresColumn> order;
    private final String select;
    private final String tuple;
    private final String orderBy;

    PostgresViewRows(PostgresSession session, ColumnMapping<PostgresColumn> mapping, Traits traits) {
        super(session, mapping, traits);
        postgres = session;
        rows = new PostgresRowSql(mapping);
        order = mapping.viewOrder();
        select = "SELECT " + rows.placeAndTuple(order);
        tuple = rows.tuple() + " COLLATE \"C\"";
        orderBy = " ORDER BY " + Sql.join(order, ", ", PostgresViewRows::sortKey) + ", " + tuple;
    }

    private static boolean hasOrder(PostgresColumn column) {
        return column.family() != PostgresColumn.Family.OTHER || ORDERED.contains(column.type());
    }

    private static String sortKey(PostgresColumn column) {
        return "t." + column.sql() + (hasOrder(column) ? "" : "::text");
    }

    private static String sortType(PostgresColumn column) {
        return hasOrder(column) ? column.type() : "text";
    }

    private void stream(Condition from, Predicate<StoredRow> visitor) {
        PostgresCursor.stream(postgres, from.within(select, orderBy), "to_json(place)::text", visitor);
    }

    @Override
    protected void stream(Pattern pattern, List<Bound> bounds, Predicate<StoredRow> visitor) {
        stream(rows.fromMatches(postgres, pattern, bounds), visitor);
    }

    @Override
    protected void streamFrom(StoredRow first, Pattern pattern, Predicate<StoredRow> visitor) {
        StringBuilder notBefore = new StringBuilder(" AND CASE");
        for (int i = 0; i < order.size(); i++) {
            notBefore.append(" WHEN %1$s IS DISTINCT FROM %2$s THEN coalesce(%1$s > %2$s, %1$s IS NULL)"
                    .formatted(sortKey(order.get(i)), "(seek.place ->> " + i + ")::" + sortType(order.get(i))));
        }
        stream(
                Condition.of(
                        " FROM (SELECT ?::jsonb AS keys, ?::jsonb AS place) AS seek, "
                                + mapping.table().sql() + " AS t WHERE "
                                + rows.matches(pattern.shape(), pattern.key(), "seek.keys") + notBefore + " ELSE "
                                + tuple + " >= ?::text END",
                        Json.writeTuple(pattern.key()),
                        first.place(),
                        new String(first.tuple(), StandardCharsets.UTF_8)),
                visitor);
    }

    @Override
    protected void streamAt(List<String> places, Predicate<StoredRow> visitor) {
        stream(near(places).within(" FROM " + mapping.table().sql() + " AS t WHERE ", ""), visitor);
    }

    /** A list of values for each column, which unlike a join reaches through a view's grouping, and needs one scan at most. */
    private Condition near(List<String> places) {
        List<List<Value>> values;
        try {
            values = places.stream()
                    .map(Json::parseRow)
                    .filter(place -> place.size() == order.size())
                    .toList();
        } catch (Failure tooLarge) {
            return Condition.all(List.of());
        }
        List<Condition> conditions = new ArrayList<>();
        for (int i = 0; i < order.size(); i++) {
            StringJoiner array = new StringJoiner(",", "{", "}");
            boolean hasNull = false;
            for (List<Value> place : values) {
                if (place.get(i) instanceof Value.Str text) {
                    array.add('"' + text.value().replace("\\", "\\\\").replace("\"", "\\\"") + '"');
                } else {
                    hasNull = true;
                }
            }
            String key = sortKey(order.get(i));
            conditions.add(Condition.of(
                    "(" + key + " = ANY (?::" + sortType(order.get(i)) + "[])"
                            + (hasNull ? " OR " + key + " IS NULL)" : ")"),
                    array.toString()));
        }
        return Condition.all(conditions);
    }

    @Override
    protected List<Page<Spaces.Row>> findFitting(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        return PageBuilder.inGroups(
                seeks,
                seek -> new Group(rows.searches(shape, seek.key()), seek.afterId() != Seek.START),
                maxBytes,
                (group, some, bytes) ->
                        group.resumes() ? super.findFitting(shape, some, bytes) : firstPages(shape, some, bytes));
    }

    /** In one round trip for all the seeks. */
    private List<Page<Spaces.Row>> firstPages(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        String sql = "SELECT to_json(place), octet_length(tuple) AS size, tuple, ordinal"
                + " FROM unnest(?::text[]::jsonb[], ?::integer[]) WITH ORDINALITY AS seek (key, wanted, ordinal), LATERAL ("
                + select + " FROM " + mapping.table().sql() + " AS t WHERE "
                + rows.matches(shape, seeks.get(0).key(), "seek.key") + orderBy + " LIMIT seek.wanted) AS answer";
        Session.ResultReader<List<Page<Spaces.Row>>> pages = result -> {
            Pager pager = new Pager(shape, seeks, maxBytes);
            while (result.next()) {
                pager.add(result.getInt(4) - 1, new StoredRow(result.getString(1), result.getBytes(3)));
            }
            return pager.finish();
        };
        return postgres.queryByStatistics(
                PostgresSession.withinBytes("*", sql),
                pages,
                seeks.stream().map(seek -> Json.writeTuple(seek.key())).toArray(String[]::new),
                seeks.stream().mapToInt(Seek::rows).toArray(),
                Math.max(0, maxBytes));
    }
}
