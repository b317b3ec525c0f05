package io.klaimflow.sql;

import io.klaimflow.runtime.model.UserTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Stand-ins for users' tables, in a SQLite file. Every column takes any value, and the only constraint is the key. */
public final class ScratchTables {
    private ScratchTables() {}

    public static void create(Path file, UserTable table) {
        List<String> parts = new ArrayList<>();
        table.kind().columns().forEach(column -> parts.add(quote(column) + " JSON TEXT"));
        if (!table.kind().keys().isEmpty()) {
            parts.add(table.kind().keys().stream()
                    .map(ScratchTables::quote)
                    .collect(Collectors.joining(", ", "PRIMARY KEY (", ")")));
        } else {
            // A queue needs one. No program can name this column.
            parts.add("\"row number\" INTEGER PRIMARY KEY");
        }
        try (Session session = SqliteSession.open(file, false)) {
            session.transact(Session.Access.DEFINE, definer -> {
                definer.execute("CREATE TABLE " + quote(table.name()) + " (" + String.join(", ", parts) + ")");
                return table;
            });
        }
    }

    /** No name in a program holds a quote. */
    private static String quote(String name) {
        return '"' + name + '"';
    }
}
