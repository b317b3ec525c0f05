package io.klaimflow.sql.postgres;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.Condition;
import io.klaimflow.sql.usertable.Pushdown;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** The SQL that reads and matches a row of a user's table or view, which it calls {@code t}. */
record PostgresRowSql(ColumnMapping<PostgresColumn> mapping) {
    String tuple() {
        return "('[' || array_to_string(ARRAY ["
                + Sql.join(mapping.fields(), ", ", field -> field.jsonText("t." + field.sql()))
                + "], ',', 'null') || ']')";
    }

    /** The columns {@code place}, an array of these columns' texts, and {@code tuple}. */
    String placeAndTuple(List<PostgresColumn> order) {
        return "ARRAY [" + Sql.join(order, ", ", column -> "t." + column.sql() + "::text") + "] AS place, " + tuple()
                + " AS tuple";
    }

    List<PostgresColumn.Search> searches(Shape shape, List<Value> key) {
        List<PostgresColumn> actuals = mapping.actuals(shape);
        return IntStream.range(0, key.size())
                .mapToObj(i -> actuals.get(i).search(key.get(i)))
                .toList();
    }

    /** Is true if the row matches the key in a jsonb expression, which calls for the same searches as this key. */
    String matches(Shape shape, List<Value> key, String jsonb) {
        List<PostgresColumn.Search> searches = searches(shape, key);
        List<String> conditions = new ArrayList<>();
        int actual = 0;
        for (int i = 0; i < mapping.fields().size(); i++) {
            PostgresColumn field = mapping.fields().get(i);
            FieldRule rule = shape.rules().get(i);
            conditions.add(
                    rule == FieldRule.ACTUAL
                            ? field.has(searches.get(actual), "(" + jsonb + " -> " + actual++ + ")")
                            : field.obeys(rule));
        }
        return String.join(" AND ", conditions);
    }

    /** The FROM and WHERE of the rows that match, and that may keep the bounds. */
    Condition fromMatches(PostgresSession session, Pattern pattern, List<Bound> bounds) {
        List<Value> keys = new ArrayList<>(pattern.key());
        Condition kept = Pushdown.any(Pushdown.alternatives(
                mapping.fields(), bounds, new PostgresComparisons(keys, session.hasInfiniteNumerics())));
        Condition matches = Condition.of(
                " FROM (SELECT ?::jsonb AS keys) AS seek, " + mapping.table().sql() + " AS t WHERE "
                        + matches(pattern.shape(), pattern.key(), "seek.keys"),
                Json.writeTuple(keys));
        return Condition.join(List.of(matches, kept), " AND ");
    }
}
