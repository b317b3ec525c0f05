package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * SQLite cannot be asked to check a deferred foreign key before the commit, when it is too late to tell which row broke it.
 * So temporary triggers check at each row. They are in our connection alone, and change nothing in the user's file.
 *
 * @param triggers by name, the rest of each one's definition
 */
record SqliteDeferredKeys(Map<String, String> triggers) {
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
        session.list(LINKS, link).stream()
                .collect(Collectors.groupingBy(Link::key))
                .forEach((key, links) ->
                        guards(key, links).forEach(sql -> triggers.put(PREFIX + Hashes.hex(sql, 24), sql)));
        return new SqliteDeferredKeys(triggers);
    }

    private static List<String> guards(Key key, List<Link> links) {
        String child = Identifiers.quote(key.child());
        String parent = Identifiers.quote(key.parent());
        String orphan = Sql.join(links, " AND ", link -> "NEW." + link.from() + " IS NOT NULL")
                + " AND NOT EXISTS (SELECT 1 FROM " + parent + " AS p WHERE "
                + Sql.join(links, " AND ", link -> "p." + link.to() + " = +NEW." + link.from()) + ")";
        String abandoned = "EXISTS (SELECT 1 FROM " + child + " AS c WHERE "
                + Sql.join(links, " AND ", link -> "c." + link.from() + " = OLD." + link.to()) + ")";
        String refuse = " BEGIN SELECT RAISE(ABORT, "
                + SqliteDialect.literal("FOREIGN KEY constraint failed: " + key.child() + " refers to " + key.parent())
                + "); END";
        List<String> guards = new ArrayList<>();
        guards.add("AFTER INSERT ON main." + child + " WHEN " + orphan + refuse);
        guards.add("AFTER UPDATE ON main." + child + " WHEN " + changed(links, Link::from) + " AND " + orphan + refuse);
        if (key.pinsParent()) {
            guards.add("AFTER UPDATE ON main." + parent + " WHEN " + changed(links, Link::to) + " AND " + abandoned
                    + refuse);
        }
        return guards;
    }

    private static String changed(List<Link> links, Function<Link, String> column) {
        return "("
                + Sql.join(links, " OR ", link -> "NEW." + column.apply(link) + " IS NOT OLD." + column.apply(link))
                + ")";
    }

    /** Leaves the connection with exactly these triggers. */
    void install(Session session) {
        Set<String> present = Set.copyOf(session.strings("SELECT name FROM sqlite_temp_master WHERE type = 'trigger'"));
        present.stream()
                .filter(name -> !triggers.containsKey(name))
                .forEach(name -> session.execute("DROP TRIGGER IF EXISTS temp." + name));
        triggers.forEach((name, sql) -> {
            if (!present.contains(name)) {
                session.execute("CREATE TEMP TRIGGER " + name + " " + sql);
            }
        });
    }
}
