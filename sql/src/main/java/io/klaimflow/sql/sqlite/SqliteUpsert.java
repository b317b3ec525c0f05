package io.klaimflow.sql.sqlite;

import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.TableDefinition;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Inserts rows into a user's table, or upserts them if the locality marks keys.
 *
 * @param onConflict what follows INSERT and UPDATE
 */
record SqliteUpsert(Session session, ColumnMapping<SqliteColumn> mapping, String onConflict) {
    /** An upsert tries the update first, because an insert is refused for a missing NOT NULL column before any conflict is seen. */
    void write(List<List<@Nullable Object>> rows) throws SQLException {
        TableDefinition<SqliteColumn> table = mapping.table();
        Function<SqliteColumn, String> isGiven = key -> key.meaning() == SqliteColumn.Meaning.TIME
                ? " IN (%1$s, replace(%1$s, 'T', ' '))".formatted(parameter(key))
                : " = " + parameter(key);
        String sameKey = " WHERE " + Sql.join(mapping.keys(), " AND ", key -> key.sql() + isGiven.apply(key));
        String insert = "INSERT" + onConflict + "INTO " + table.sql() + " ("
                + Sql.join(mapping.inserted(), ", ", SqliteColumn::sql) + ") "
                + (mapping.keys().isEmpty()
                        ? "VALUES (" + Sql.join(mapping.inserted(), ", ", this::parameter) + ")"
                        : "SELECT " + Sql.join(mapping.inserted(), ", ", this::parameter)
                                + " WHERE NOT EXISTS (SELECT 1 FROM " + table.sql() + sameKey + ")");
        String update = "UPDATE" + onConflict + table.sql()
                + ColumnMapping.assignments(mapping.updated(), "", this::parameter) + sameKey;
        boolean updates = !mapping.keys().isEmpty() && !mapping.updated().isEmpty();
        for (List<@Nullable Object> row : rows) {
            if (!updates || run(update, row) == 0) {
                run(insert, row);
            }
        }
    }

    private String parameter(SqliteColumn column) {
        return "?" + (mapping.fields().indexOf(column) + 1);
    }

    private int run(String sql, List<@Nullable Object> row) throws SQLException {
        PreparedStatement statement = session.prepare(sql);
        for (int i = statement.getParameterMetaData().getParameterCount(); i > 0; i--) {
            statement.setObject(i, row.get(i - 1));
        }
        return statement.executeUpdate();
    }
}
