package io.klaimflow.sql.sqlite;

import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.TableDefinition;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deletes rows of a user's table by their handles. */
record SqliteDeletes(Session session, TableDefinition<SqliteColumn> table) {
    /** SQLite's limit on the parameters of a statement, unless it is built with another. */
    private static final int MAX_PARAMETERS = 32_766;

    /** Says whether all have gone. A row that was gone already went with an earlier one, by a cascade. */
    boolean oneByOne(List<List<@Nullable Object>> rows) {
        String row =
                " FROM " + table.sql() + " WHERE " + Sql.join(table.order(), " AND ", column -> column.sql() + " IS ?");
        for (List<@Nullable Object> handle : rows) {
            Object[] parameters = SqliteHandles.parameters(handle).toArray();
            if (session.update("DELETE" + row, parameters) == 0 && session.hasRows("SELECT 1" + row, parameters)) {
                return false;
            }
        }
        return true;
    }

    /** Like {@link #oneByOne}, but a foreign key is checked after the statement, so rows that refer to each other can go. */
    boolean together(List<List<@Nullable Object>> rows) throws SQLException {
        List<SqliteColumn> key = SqliteScans.identifying(table);
        String values = "(?" + ", ?".repeat(key.size() - 1) + ")";
        int step = MAX_PARAMETERS / key.size();
        for (int from = 0; from < rows.size(); from += step) {
            List<List<@Nullable Object>> some = rows.subList(from, Math.min(rows.size(), from + step));
            List<@Nullable Object> parameters = new ArrayList<>();
            some.forEach(handle -> parameters.addAll(
                    SqliteHandles.parameters(handle.subList(handle.size() - key.size(), handle.size()))));
            String those = " FROM " + table.sql() + " WHERE (" + Sql.join(key, ", ", SqliteColumn::sql)
                    + ") IN (SELECT * FROM (VALUES " + Sql.join(some, ", ", unused -> values) + "))";
            if (run("DELETE" + those, parameters) < some.size() && run("SELECT count(*)" + those, parameters) > 0) {
                return false;
            }
        }
        return true;
    }

    /** Gives the count that it changed or selected. Such statements differ in length, and are not worth keeping prepared. */
    private int run(String sql, List<@Nullable Object> parameters) throws SQLException {
        try (PreparedStatement statement = session.connection.prepareStatement(sql)) {
            for (int i = 0; i < parameters.size(); i++) {
                statement.setObject(i + 1, parameters.get(i));
            }
            if (sql.startsWith("DELETE")) {
                return statement.executeUpdate();
            }
            try (ResultSet count = statement.executeQuery()) {
                return count.next() ? count.getInt(1) : 0;
            }
        }
    }
}
