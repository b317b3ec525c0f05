package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * SQLite cannot be asked to check a deferred foreign key before the commit, when it is too late to tell which row broke it.
 * So temporary triggers check at each row. They are in our connection alone, and change nothing in the user's file.
 *
 * @param triggers by name, the rest of each one's definition
 */
record SqliteDeferredKeys(Map<String, String> triggers, List<DeleteLog> logs) {
    /**
     * A temporary table of the deleted keys that rows still referred to. A trigger cannot refuse such a delete, since those rows may
     * go later in the same statement.
     *
     * @param broken finds a key that is still missed
     */
    record DeleteLog(String table, String columns, String trigger, String broken, String cause) {}

    private static final String PREFIX = "klaim_deferred_";

    /** No pragma says which keys are deferred, so this gives all those of tables that have the word. */
    private static final String LINKS = """
        SELECT child.name, link.id, link."table", link.on_update = 'NO ACTION', link."from", parent.name
        FROM sqlite_master AS child, pragma_foreign_key_list(child.name) AS link, pragma_table_xinfo(link."table") AS parent
        WHERE child.type = 'table' AND child.sql LIKE '%deferred%'
          AND coalesce(parent.name = link."to" COLLATE NOCASE, parent.pk = link.seq + 1)""";

    private record Key(String child, int id, String parent, boolean pinsParent) {}

    private record Link(Key key, String from, String to) {}

    static SqliteDeferredKeys of(Session session) {
        Map<String, String> triggers = new HashMap<>();
        Session.ResultReader<Link> link = row -> new Link(
                new Key(row.getString(1), row.getInt(2), row.getString(3), row.getBoolean(4)),
                Identifiers.quote(row.getString(5)),
                Identifiers.quote(row.getString(6)));
        List<DeleteLog> logs = new ArrayList<>();
        session.list(LINKS, link).stream()
                .collect(Collectors.groupingBy(Link::key))
                .forEach((key, links) -> {
                    DeleteLog log = log(key, links);
                    logs.add(log);
                    triggers.put(log.table() + "_fill", log.trigger());
                    guards(key, links).forEach(sql -> triggers.put(PREFIX + Hashes.hex(sql, 24), sql));
                });
        return new SqliteDeferredKeys(triggers, logs);
    }

    private static DeleteLog log(Key key, List<Link> links) {
        String table = PREFIX + Hashes.hex(links.toString(), 24);
        String parent = Identifiers.quote(key.parent());
        return new DeleteLog(
                table,
                Sql.join(links, ", ", Link::to),
                "AFTER DELETE ON main." + parent + " WHEN " + abandoned(key, links) + " BEGIN INSERT INTO " + table
                        + " VALUES (" + Sql.join(links, ", ", link -> "OLD." + link.to()) + "); END",
                "SELECT 1 FROM temp." + table + " AS OLD WHERE " + abandoned(key, links)
                        + " AND NOT EXISTS (SELECT 1 FROM " + parent + " AS p WHERE "
                        + Sql.join(links, " AND ", link -> "p." + link.to() + " = +OLD." + link.to()) + ")",
                failure(key));
    }

    private static String abandoned(Key key, List<Link> links) {
        return "EXISTS (SELECT 1 FROM " + Identifiers.quote(key.child()) + " AS c WHERE "
                + Sql.join(links, " AND ", link -> "c." + link.from() + " = +OLD." + link.to()) + ")";
    }

    private static String failure(Key key) {
        return "FOREIGN KEY constraint failed: " + key.child() + " refers to " + key.parent();
    }

    private static List<String> guards(Key key, List<Link> links) {
        String child = Identifiers.quote(key.child());
        String parent = Identifiers.quote(key.parent());
        String orphan = Sql.join(links, " AND ", link -> "NEW." + link.from() + " IS NOT NULL")
                + " AND NOT EXISTS (SELECT 1 FROM " + parent + " AS p WHERE "
                + Sql.join(links, " AND ", link -> "p." + link.to() + " = +NEW." + link.from()) + ")";
        String refuse = " BEGIN SELECT RAISE(ABORT, " + SqliteDialect.literal(failure(key)) + "); END";
        List<String> guards = new ArrayList<>();
        guards.add("AFTER INSERT ON main." + child + " WHEN " + orphan + refuse);
        guards.add("AFTER UPDATE ON main." + child + " WHEN " + changed(links, Link::from) + " AND " + orphan + refuse);
        if (key.pinsParent()) {
            guards.add("AFTER UPDATE ON main." + parent + " WHEN " + changed(links, Link::to) + " AND "
                    + abandoned(key, links) + refuse);
        }
        return guards;
    }

    private static String changed(List<Link> links, Function<Link, String> column) {
        return "("
                + Sql.join(links, " OR ", link -> "NEW." + column.apply(link) + " IS NOT OLD." + column.apply(link))
                + ")";
    }

    /** Why the deletes since the last call would make the commit fail, if they would. */
    Optional<String> brokenByDeletes(Session session) {
        Optional<String> cause = logs.stream()
                .filter(log -> session.hasRows(log.broken()))
                .map(DeleteLog::cause)
                .findFirst();
        logs.forEach(log -> session.update("DELETE FROM temp." + log.table()));
        return cause;
    }

    /** Leaves the connection with exactly these triggers. */
    void install(Session session) {
        Set<String> present = Set.copyOf(session.strings("SELECT name FROM sqlite_temp_master WHERE type = 'trigger'"));
        present.stream()
                .filter(name -> !triggers.containsKey(name))
                .forEach(name -> session.execute("DROP TRIGGER IF EXISTS temp." + name));
        logs.stream()
                .filter(log -> !present.contains(log.table() + "_fill"))
                .forEach(log ->
                        session.execute("CREATE TEMP TABLE IF NOT EXISTS " + log.table() + " (" + log.columns() + ")"));
        triggers.forEach((name, sql) -> {
            if (!present.contains(name)) {
                session.execute("CREATE TEMP TRIGGER " + name + " " + sql);
            }
        });
    }
}
