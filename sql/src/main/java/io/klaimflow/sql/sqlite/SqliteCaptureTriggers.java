package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * A capture's triggers. Each inserts its changes into a view, whose own trigger spells the tuple, so that this long expression stands once.
 *
 * <p>{@code OR REPLACE} deletes the rows in its way and fires no trigger for them. So before a write, the rows that it conflicts with are
 * noted in a table of their own, and afterwards those that have gone become deletes.
 *
 * <p>A trigger of the user's may have run first and written to the table, so rows are read again. A key's last tuple is then never stale.
 */
record SqliteCaptureTriggers(Capture capture, ColumnMapping<SqliteColumn> mapping, List<SqliteUniqueIndex> indexes) {
    private static final List<String> EVENTS =
            List.of("before_insert", "before_update", "after_insert", "after_update", "after_delete");

    static List<String> drop(String name) {
        List<String> statements = new ArrayList<>();
        EVENTS.forEach(event -> statements.add("DROP TRIGGER IF EXISTS " + name + "_" + event));
        statements.add("DROP VIEW IF EXISTS " + name);
        statements.add("DROP TABLE IF EXISTS " + name + "_conflicts");
        return statements;
    }

    List<String> create() {
        String places = Sql.join(identity(), ", ", this::place);
        String movesInIndex = differ(indexes.stream()
                .flatMap(index -> index.columns().stream())
                .distinct()
                .toList());
        String movesKey = mapping.keys().isEmpty() ? "0" : differ(mapping.keys());
        String changes = differ(mapping.fields());
        String forgetOld = "DELETE FROM " + conflicts() + " WHERE "
                + Sql.join(identity(), " AND ", column -> place(column) + " IS OLD." + column.sql());
        String isOtherThanNew = "NOT (" + isAt("t", "NEW") + ")";
        return List.of(
                "CREATE VIEW " + name() + " (\"klaim op\", " + fields("") + ") AS SELECT NULL"
                        + ", NULL".repeat(mapping.fields().size()) + " WHERE 0",
                "CREATE TRIGGER " + name() + "_add INSTEAD OF INSERT ON " + name() + "\nBEGIN\n  "
                        + add("NEW.\"klaim op\"", "NEW") + ";\nEND",
                "CREATE TABLE " + conflicts() + " (" + places + ", " + fields("") + ")",
                trigger("before_insert", "1", noteConflicts("1")),
                trigger("before_update", movesInIndex, noteConflicts("NOT (" + isAt(table(), "OLD") + ")")),
                trigger(
                        "after_insert",
                        "1",
                        List.of(
                                deleteGone("1", isOtherThanNew),
                                "DELETE FROM " + conflicts(),
                                emitRows("'insert'", isAt("t", "NEW")))),
                trigger(
                        "after_update",
                        changes + " OR " + movesInIndex,
                        List.of(
                                forgetOld,
                                deleteGone(movesInIndex, isOtherThanNew),
                                "DELETE FROM " + conflicts() + " WHERE " + movesInIndex,
                                emitOld(movesKey),
                                emitRows("'insert'", movesKey + " AND " + hasOldKey() + " AND " + isOtherThanNew),
                                emitRows(
                                        "CASE WHEN " + movesKey + " THEN 'insert' ELSE 'update' END",
                                        changes + " AND " + isAt("t", "NEW")))),
                trigger("after_delete", "1", List.of(forgetOld, emitOld("1"), emitRows("'insert'", hasOldKey()))));
    }

    String copyExisting() {
        return add("'insert'", "t") + "\n  FROM " + table() + " AS t ORDER BY "
                + mapping.table().orderBy();
    }

    private String add(String op, String row) {
        String names = Json.writeTuple(
                capture.kind().columns().stream().<Value>map(Value.Str::new).toList());
        return "INSERT INTO " + Identifiers.inbox(capture.inbox()) + " (tuple, columns) SELECT '[\"' || " + op
                + " || '\",' || substr(" + SqliteColumn.tuple(mapping.fields(), row, SqliteDoubles::portably) + ", 2), "
                + SqliteDialect.literal(names);
    }

    private String trigger(String event, String when, List<String> statements) {
        return "CREATE TRIGGER " + name() + "_" + event + " "
                + event.replace('_', ' ').toUpperCase(Locale.ROOT) + " ON " + table()
                + (when.equals("1") ? "" : "\nWHEN " + when) + "\nBEGIN\n"
                + Sql.join(statements, "", statement -> "  " + statement + ";\n") + "END";
    }

    /** Rows may still be noted for a write whose own trigger has yet to run. Without a key that cannot be told, since VACUUM moves rows. */
    private List<String> noteConflicts(String isOtherRow) {
        String select = "SELECT " + Sql.join(identity(), ", ", SqliteColumn::sql) + ", " + fields("") + " FROM "
                + table() + " WHERE " + isOtherRow + " AND ";
        return List.of(
                deleteGone(mapping.keys().isEmpty() ? "0" : "1", "1"),
                "DELETE FROM " + conflicts(),
                "INSERT INTO " + conflicts() + " "
                        + Sql.join(indexes, "\n    UNION ", index -> select + index.condition()));
    }

    private String deleteGone(String when, String counts) {
        return "INSERT INTO " + name() + " SELECT 'delete', " + fields("noted.") + " FROM " + conflicts()
                + " AS noted\n    WHERE " + when
                + " AND NOT EXISTS (SELECT 1 FROM " + table() + " AS t WHERE " + counts + " AND "
                + Sql.join(identity(), " AND ", column -> "t." + column.sql() + " IS noted." + place(column)) + ")";
    }

    private String emitOld(String when) {
        return "INSERT INTO " + name() + " SELECT 'delete', " + fields("OLD.") + " WHERE " + when;
    }

    private String emitRows(String op, String where) {
        return "INSERT INTO " + name() + " SELECT " + op + ", " + fields("t.") + " FROM " + table()
                + " AS t\n    WHERE " + where;
    }

    private String hasOldKey() {
        return mapping.keys().isEmpty()
                ? "0"
                : Sql.join(mapping.keys(), " AND ", key -> "t." + key.sql() + " = OLD." + key.sql());
    }

    private String isAt(String row, String other) {
        return Sql.join(
                mapping.table().order(),
                " AND ",
                column -> row + "." + column.sql() + " IS " + other + "." + column.sql());
    }

    /** A column's own collation may hold "a" and "A" to be the same. */
    private static String differ(List<SqliteColumn> columns) {
        return "(" + Sql.join(columns, ", ", column -> "NEW." + column.sql() + " COLLATE BINARY") + ") IS NOT ("
                + Sql.join(columns, ", ", column -> "OLD." + column.sql()) + ")";
    }

    /** What tells a noted row from the others. */
    private List<SqliteColumn> identity() {
        return mapping.keys().isEmpty() ? mapping.table().order() : mapping.keys();
    }

    private String place(SqliteColumn column) {
        return "\"klaim place " + identity().indexOf(column) + "\"";
    }

    private String fields(String prefix) {
        return Sql.join(mapping.fields(), ", ", column -> prefix + column.sql());
    }

    private String table() {
        return mapping.table().sql();
    }

    private String name() {
        return Identifiers.capture(capture.inbox());
    }

    private String conflicts() {
        return name() + "_conflicts";
    }
}
