package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.usertable.AbstractViewRows;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.Condition;
import io.klaimflow.sql.usertable.StoredRow;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A user's view in SQLite, where NULL comes first. */
final class SqliteViewRows extends AbstractViewRows<SqliteColumn> {
    /** Of the columns that narrow a look-up by place, since an expression can be only 1,000 deep. */
    private static final int MAX_COLUMNS = 64;

    private final SqliteScans scans;
    private final List<SqliteColumn> order;

    SqliteViewRows(Session session, ColumnMapping<SqliteColumn> mapping, Traits traits) {
        super(session, mapping, traits);
        scans = new SqliteScans(session, mapping, Set.of());
        order = mapping.viewOrder();
    }

    @Override
    protected void stream(Pattern pattern, List<Bound> bounds, Predicate<StoredRow> visitor) {
        scans.stream(pattern, bounds, visitor);
    }

    @Override
    protected void streamFrom(StoredRow first, Pattern pattern, Predicate<StoredRow> visitor) {
        List<@Nullable Object> place = SqliteHandles.parameters(SqliteHandles.parse(first.place()));
        List<Condition> cases = new ArrayList<>();
        for (int i = 0; i < order.size(); i++) {
            cases.add(Condition.of(
                    "WHEN t.%1$s IS NOT ? THEN coalesce(t.%1$s > ?, t.%1$s IS NOT NULL)"
                            .formatted(order.get(i).sql()),
                    place.get(i),
                    place.get(i)));
        }
        cases.add(Condition.of("ELSE " + scans.tuple() + " >= CAST(? AS TEXT)", (Object) first.tuple()));
        List<Condition> conditions = new ArrayList<>(
                List.of(scans.near(pattern), Condition.join(cases, " ").within("CASE ", " END")));
        if (place.get(0) != null) {
            // This says no more, but an index can serve it.
            conditions.add(Condition.of("t." + order.get(0).sql() + " >= ?", place.get(0)));
        }
        scans.stream(Condition.all(conditions), visitor);
    }

    @Override
    protected void streamAt(List<String> places, Predicate<StoredRow> visitor) {
        List<List<@Nullable Object>> handles = places.stream()
                .map(SqliteHandles::parse)
                .filter(handle -> handle.size() == order.size())
                .toList();
        List<Condition> conditions = new ArrayList<>();
        for (int i = 0; i < Math.min(order.size(), MAX_COLUMNS); i++) {
            Set<@Nullable Object> values = new LinkedHashSet<>();
            for (List<@Nullable Object> handle : handles) {
                values.add(handle.get(i));
            }
            String column = "t." + order.get(i).sql();
            List<Condition> choices = new ArrayList<>();
            if (values.remove(null)) {
                choices.add(Condition.of(column + " IS NULL"));
            }
            if (!values.isEmpty()) {
                choices.add(new Condition(
                        column + " IN (?" + ", ?".repeat(values.size() - 1) + ")",
                        SqliteHandles.parameters(new ArrayList<>(values))));
            }
            conditions.add(Condition.any(choices));
        }
        scans.stream(Condition.all(conditions), visitor);
    }
}
