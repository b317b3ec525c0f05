package io.klaimflow.sql.sqlite;

import io.klaimflow.runtime.store.Capture;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.TableDefinition;
import java.util.ArrayList;
import java.util.List;

/** A {@link Capture} in SQLite. */
final class SqliteCapture {
    private SqliteCapture() {}

    static Capture.Script script(Session session, Capture capture) {
        TableDefinition<SqliteColumn> table = SqliteCatalog.layout(session, capture.table());
        table.checkCapturable(session);
        String name = Identifiers.part("capture", capture.space(), table.sql());
        String insert = "INSERT INTO " + Identifiers.quotedTable(capture.space()) + " (tuple) SELECT "
                + SqliteColumn.tuple(table.columns(), "t", SqliteDoubles::portably) + "\n  FROM " + table.sql()
                + " AS t";
        // The row is read again, since an earlier trigger may have changed it, and the newest tuple must not be stale.
        String copy = "\nBEGIN\n  " + insert + " WHERE "
                + Sql.join(table.order(), " AND ", column -> "t." + column.sql() + " IS NEW." + column.sql())
                + ";\nEND";
        // A column's own collation may hold "a" and "A" to be the same.
        String changed = "(" + Sql.join(table.columns(), ", ", column -> "NEW." + column.sql() + " COLLATE BINARY")
                + ") IS NOT (" + Sql.join(table.columns(), ", ", column -> "OLD." + column.sql()) + ")";

        List<String> statements = new ArrayList<>();
        statements.add("DROP TRIGGER IF EXISTS " + name + "_insert");
        statements.add("DROP TRIGGER IF EXISTS " + name + "_update");
        statements.addAll(SqliteDialect.spaceTable(capture.space()));
        statements.add("CREATE TRIGGER " + name + "_insert AFTER INSERT ON " + table.sql() + copy);
        statements.add(
                "CREATE TRIGGER " + name + "_update AFTER UPDATE ON " + table.sql() + "\nWHEN " + changed + copy);
        if (capture.existingRows()) {
            statements.add(insert + " ORDER BY " + table.orderBy());
        }
        return new Capture.Script(table.columnNames(), statements);
    }
}
