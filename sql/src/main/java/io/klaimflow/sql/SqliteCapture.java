package io.klaimflow.sql;

import io.klaimflow.runtime.store.Capture;
import java.util.ArrayList;
import java.util.List;

/** A {@link Capture} in SQLite. */
final class SqliteCapture {
    private SqliteCapture() {}

    static Capture.Script script(Session session, Capture capture) {
        Layout<SqliteColumn> table = SqliteCatalog.layout(session, capture.table());
        table.checkCapturable(session);
        String name = Names.part("capture", capture.space(), table.sql());
        String insert = "INSERT INTO " + Names.quotedTable(capture.space()) + " (tuple) SELECT "
                + SqliteColumn.tuple(table.columns(), "t", SqliteDoubles.PORTABLY) + "\n  FROM " + table.sql()
                + " AS t";
        // The row is read again, since an earlier trigger may have changed it, and the newest tuple must not be stale.
        String copy = "\nBEGIN\n  " + insert + " WHERE "
                + Layout.joined(table.order(), " AND ", column -> "t." + column.sql() + " IS NEW." + column.sql())
                + ";\nEND";
        // A column's own collation may hold "a" and "A" to be the same.
        String changed = "(" + Layout.joined(table.columns(), ", ", column -> "NEW." + column.sql() + " COLLATE BINARY")
                + ") IS NOT (" + Layout.joined(table.columns(), ", ", column -> "OLD." + column.sql()) + ")";

        List<String> statements = new ArrayList<>();
        statements.add("DROP TRIGGER IF EXISTS " + name + "_insert");
        statements.add("DROP TRIGGER IF EXISTS " + name + "_update");
        statements.add(SqliteDialect.spaceTable(capture.space()));
        statements.add("CREATE TRIGGER " + name + "_insert AFTER INSERT ON " + table.sql() + copy);
        statements.add(
                "CREATE TRIGGER " + name + "_update AFTER UPDATE ON " + table.sql() + "\nWHEN " + changed + copy);
        if (capture.existingRows()) {
            statements.add(insert + " ORDER BY " + Layout.joined(table.order(), ", ", column -> "t." + column.sql()));
        }
        return new Capture.Script(table.columnNames(), statements);
    }
}
