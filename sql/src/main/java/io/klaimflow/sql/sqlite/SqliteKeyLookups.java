package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds rows of a user's table by their whole keys, many in one query, since each query has a cost of its own. */
record SqliteKeyLookups(Session session, ColumnMapping<SqliteColumn> mapping, Shape shape) {
    private static final int PARAMETERS_PER_QUERY = 128;

    interface Visitor {
        /** Says whether to go on. */
        boolean visit(int seek, ResultSet row) throws SQLException;
    }

    /** The keys as they are stored, one after the other. It is null if that does not tell one row for each. */
    @Nullable
    List<Object> storedKeys(List<Seek<List<Value>>> seeks) {
        List<SqliteColumn> actuals = mapping.actuals(shape);
        if (mapping.keys().isEmpty() || !actuals.containsAll(mapping.keys())) {
            return null;
        }
        List<Object> keys = new ArrayList<>(seeks.size() * actuals.size());
        for (Seek<List<Value>> seek : seeks) {
            for (int i = 0; i < actuals.size(); i++) {
                List<@Nullable Object> spellings =
                        actuals.get(i).spellings(seek.key().get(i));
                Object only = spellings.size() == 1 ? spellings.get(0) : null;
                if (only == null) {
                    return null;
                }
                keys.add(only);
            }
        }
        return keys;
    }

    /** @param selected what the visitor reads of a row {@code t} */
    void visit(String selected, List<Object> storedKeys, Visitor visitor) {
        List<SqliteColumn> actuals = mapping.actuals(shape);
        int seeks = Math.max(1, PARAMETERS_PER_QUERY / actuals.size());
        // The plus sign takes a value's affinity away, so that it compares as a parameter does.
        String sql = "SELECT " + selected + ", seek.column1 FROM (VALUES "
                + IntStream.range(0, seeks)
                        .mapToObj(seek -> "(" + seek + ", ?".repeat(actuals.size()) + ")")
                        .collect(Collectors.joining(", "))
                + ") AS seek CROSS JOIN " + mapping.table().sql() + " AS t WHERE "
                + Sql.join(
                        actuals,
                        " AND ",
                        column -> "t." + column.sql() + " = +seek.column" + (2 + actuals.indexOf(column)));
        Object[] all = storedKeys.toArray();
        boolean more = true;
        for (int from = 0; more && from < all.length; from += seeks * actuals.size()) {
            int firstSeek = from / actuals.size();
            // The last query is filled up with nulls, which equal nothing.
            more = session.query(
                    sql,
                    result -> {
                        int seekColumn = result.getMetaData().getColumnCount();
                        boolean goesOn = true;
                        while (goesOn && result.next()) {
                            goesOn = visitor.visit(firstSeek + result.getInt(seekColumn), result);
                        }
                        return goesOn;
                    },
                    Arrays.copyOfRange(all, from, from + seeks * actuals.size()));
        }
    }
}
