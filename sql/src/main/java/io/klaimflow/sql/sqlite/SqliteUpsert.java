package io.klaimflow.sql.sqlite;

import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Inserts rows into a user's table, or upserts them if the locality marks keys.
 *
 * @param onConflict what follows INSERT and UPDATE
 * @param inSets whether one statement for many rows does what a statement for each would
 */
record SqliteUpsert(Session session, ColumnMapping<SqliteColumn> mapping, String onConflict, boolean inSets) {
    private static final int PARAMETERS_PER_SET = 512;

    void write(List<List<@Nullable Object>> rows) throws SQLException {
        int together = inSets && (mapping.keys().isEmpty() || insertsMayConflict()) ? writeSets(rows) : 0;
        if (together < rows.size()) {
            writeEach(rows.subList(together, rows.size()));
        }
    }

    /** An insert is refused for a column that it leaves out before any conflict is seen, and it uses an id up. */
    private boolean insertsMayConflict() {
        return mapping.listsAllColumns()
                && mapping.updated().stream().noneMatch(SqliteColumn::numbered)
                && mapping.keys().stream().noneMatch(key -> key.meaning() == SqliteColumn.Meaning.TIME);
    }

    /** Writes as many whole sets as there are, and counts their rows. */
    private int writeSets(List<List<@Nullable Object>> rows) throws SQLException {
        int[] fields =
                mapping.inserted().stream().mapToInt(mapping.fields()::indexOf).toArray();
        int size = Math.max(1, PARAMETERS_PER_SET / fields.length);
        int count = rows.size() / size * size;
        if (count == 0) {
            return 0;
        }
        String upsert = mapping.keys().isEmpty()
                ? ""
                : " ON CONFLICT (" + Sql.join(mapping.keys(), ", ", SqliteColumn::sql) + ") DO "
                        + (mapping.updated().isEmpty()
                                ? "NOTHING"
                                : "UPDATE"
                                        + ColumnMapping.assignments(
                                                mapping.updated(), "", column -> "excluded." + column.sql()));
        PreparedStatement statement = session.prepare(insertInto() + "VALUES "
                + String.join(", ", Collections.nCopies(size, "(?" + ", ?".repeat(fields.length - 1) + ")")) + upsert);
        for (int from = 0; from < count; from += size) {
            int parameter = 0;
            for (List<@Nullable Object> row : rows.subList(from, from + size)) {
                for (int field : fields) {
                    statement.setObject(++parameter, row.get(field));
                }
            }
            statement.executeUpdate();
        }
        statement.clearParameters();
        return count;
    }

    private String insertInto() {
        return "INSERT" + onConflict + "INTO " + mapping.table().sql() + " ("
                + Sql.join(mapping.inserted(), ", ", SqliteColumn::sql) + ") ";
    }

    /** An upsert tries the update first; see {@link #insertsMayConflict}. */
    private void writeEach(List<List<@Nullable Object>> rows) throws SQLException {
        String table = mapping.table().sql();
        Function<SqliteColumn, String> isGiven = key -> key.meaning() == SqliteColumn.Meaning.TIME
                ? " IN (%1$s, replace(%1$s, 'T', ' '))".formatted(parameter(key))
                : " = " + parameter(key);
        String sameKey = " WHERE " + Sql.join(mapping.keys(), " AND ", key -> key.sql() + isGiven.apply(key));
        String values = Sql.join(mapping.inserted(), ", ", this::parameter);
        String insert = insertInto()
                + (mapping.keys().isEmpty()
                        ? "VALUES (" + values + ")"
                        : "SELECT " + values + " WHERE NOT EXISTS (SELECT 1 FROM " + table + sameKey + ")");
        String update = "UPDATE" + onConflict + table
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
