package io.klaimflow.sql;

import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.sqlite.SqliteDialect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Stand-ins for users' tables, in a SQLite file. Every column takes any value, and the only constraint is the key. */
public final class ScratchTables {
    private ScratchTables() {}

    public static void create(Path file, UserTable table) {
        List<String> parts = new ArrayList<>();
        table.kind().columns().forEach(column -> parts.add(Identifiers.quote(column) + " JSON TEXT"));
        if (!table.kind().keys().isEmpty()) {
            parts.add("PRIMARY KEY (" + Sql.join(table.kind().keys(), ", ", Identifiers::quote) + ")");
        } else {
            // A queue needs a primary key. No program can name this column.
            parts.add("\"row number\" INTEGER PRIMARY KEY");
        }
        try (Session session = new SqliteDialect(file, false).connect(false)) {
            session.transact(Session.Mode.DDL, definer -> {
                definer.execute(
                        "CREATE TABLE " + Identifiers.quote(table.name()) + " (" + String.join(", ", parts) + ")");
                return table;
            });
        }
    }
}
