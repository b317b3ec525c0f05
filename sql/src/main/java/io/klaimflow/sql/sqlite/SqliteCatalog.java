package io.klaimflow.sql.sqlite;

import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.TableDefinition;
import io.klaimflow.sql.usertable.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Asks SQLite about a user's table. */
final class SqliteCatalog {
    private record Declared(String name, String type, boolean nullable, int keyPlace, boolean computed) {}

    private record Listed(String name, boolean unique, boolean primary) {}

    private SqliteCatalog() {}

    static TableDefinition<SqliteColumn> layout(Session session, String written) {
        String name = find(session, TableName.parse(written, session));
        List<Declared> declared = session.list(
                "SELECT name, type, \"notnull\", pk, hidden FROM pragma_table_xinfo(?) ORDER BY cid",
                row -> new Declared(
                        row.getString(1), row.getString(2), !row.getBoolean(3), row.getInt(4), row.getInt(5) != 0),
                name);
        List<Declared> key = declared.stream()
                .filter(column -> column.keyPlace() > 0)
                .sorted(Comparator.comparingInt(Declared::keyPlace))
                .toList();
        List<Listed> listed = session.list(
                "SELECT name, \"unique\", origin = 'pk' FROM pragma_index_list(?) WHERE NOT partial",
                row -> new Listed(row.getString(1), row.getBoolean(2), row.getBoolean(3)),
                name);
        // The one primary key that needs no index is the row's own number.
        boolean keyIsRowid = !key.isEmpty() && listed.stream().noneMatch(Listed::primary);
        boolean isView = session.hasRows("SELECT 1 FROM sqlite_master WHERE type = 'view' AND name = ?", name);
        boolean strict = session.hasRows("SELECT 1 FROM pragma_table_list(?) WHERE schema = 'main' AND strict", name);

        List<SqliteColumn> columns = declared.stream()
                .map(column -> SqliteColumn.of(
                        column.name(),
                        column.type(),
                        column.computed(),
                        keyIsRowid && column.keyPlace() > 0,
                        isView || column.nullable(),
                        strict))
                .toList();
        if (isView) {
            return TableDefinition.view(name, Identifiers.quote(name), columns);
        }
        List<SqliteColumn> order = new ArrayList<>();
        key.forEach(column -> order.add(TableDefinition.named(columns, column.name())));
        if (key.isEmpty() || (!keyIsRowid && key.stream().anyMatch(Declared::nullable))) {
            order.add(rowid(session, name, columns));
        }
        List<TableDefinition.Index> indexes = new ArrayList<>();
        if (keyIsRowid) {
            indexes.add(new TableDefinition.Index(List.of(key.get(0).name()), true, false));
        }
        for (Listed index : listed) {
            String sql = "SELECT coalesce(name, '') FROM pragma_index_info(?) ORDER BY seqno";
            indexes.add(new TableDefinition.Index(session.strings(sql, index.name()), index.unique(), false));
        }
        return new TableDefinition<>(name, Identifiers.quote(name), columns, order, !key.isEmpty(), indexes);
    }

    private static String find(Session session, TableName wanted) {
        TableName.Part schema = wanted.schema();
        if (schema != null && !schema.text().equalsIgnoreCase("main")) {
            throw session.refusal("a SQLite file has no schema '" + schema.text()
                    + "'; name the table alone, in double quotes if its name has a dot");
        }
        List<String> names = session.strings("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')");
        // In SQLite, quotes do not make case count.
        String name = new TableName.Part(wanted.table().text(), false).among(names, session, "the database", "table");
        if (session.hasRows("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = ? AND rootpage = 0", name)) {
            throw session.refusal(name + " is a virtual table; to read it, name a view of it");
        }
        return name;
    }

    /** By one of its three names that no column has taken. */
    private static SqliteColumn rowid(Session session, String table, List<SqliteColumn> columns) {
        return Stream.of("rowid", "_rowid_", "oid")
                .filter(name ->
                        columns.stream().noneMatch(column -> column.name().equalsIgnoreCase(name)))
                .map(name -> SqliteColumn.of(name, "INTEGER", true, true, false, true))
                .findFirst()
                .orElseThrow(() -> session.refusal("the table " + table + " needs a primary key that is NOT NULL"));
    }

    /** The columns whose indexes all order strings other than by their bytes. */
    static Set<String> collated(Session session, TableDefinition<SqliteColumn> table) {
        String sql = "SELECT part.name FROM pragma_index_list(?) AS listed, pragma_index_xinfo(listed.name) AS part"
                + " WHERE part.key AND part.name IS NOT NULL GROUP BY part.name HAVING NOT max(upper(part.coll) = 'BINARY')";
        return Set.copyOf(session.strings(sql, table.name()));
    }

    /** Whether the definition of the table, or of one of its indexes or triggers, has the regular expression. */
    static boolean mentions(Session session, TableDefinition<SqliteColumn> table, String type, String regex) {
        String definitions =
                "SELECT sql FROM sqlite_master WHERE type = ? AND tbl_name = ? COLLATE NOCASE AND sql IS NOT NULL";
        return session.strings(definitions, type, table.name()).stream()
                .anyMatch(sql -> sql.matches("(?is).*\\b(" + regex + ")\\b.*"));
    }

    /** No pragma tells a trigger's event, so one that has the word anywhere counts. */
    static UserRows.Traits traits(Session session, ColumnMapping<SqliteColumn> mapping) {
        TableDefinition<SqliteColumn> table = mapping.table();
        boolean updates = !mapping.keys().isEmpty();
        String cascades = "SELECT 1 FROM sqlite_master AS child, pragma_foreign_key_list(child.name) AS link"
                + " WHERE child.type = 'table' AND link.\"table\" = ? COLLATE NOCASE AND link.%s NOT IN ('NO ACTION', 'RESTRICT')";
        return new UserRows.Traits(
                table.name().toLowerCase(Locale.ROOT),
                mentions(session, table, "trigger", updates ? "INSERT|UPDATE" : "INSERT")
                        || mentions(session, table, "table", "CONFLICT\\s+(REPLACE|IGNORE)")
                        || (updates && session.hasRows(cascades.formatted("on_update"), table.name())),
                mentions(session, table, "trigger", "DELETE")
                        || session.hasRows(cascades.formatted("on_delete"), table.name()),
                Set.copyOf(session.list(
                        "SELECT \"table\" FROM pragma_foreign_key_list(?)",
                        row -> row.getString(1).toLowerCase(Locale.ROOT),
                        table.name())),
                table.isView(),
                false);
    }
}
