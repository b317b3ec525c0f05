package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.sql.dialect.CaptureSql;
import io.klaimflow.sql.dialect.Dialect;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.TupleFinder;
import io.klaimflow.sql.usertable.ColumnMapping;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A SQLite file. Checks, indexes and triggers also run inside other programs that write to it, so they use only what
 * SQLite 3.31 has built in.
 *
 *
 * @param isDurable false for a scratch file, which need not outlive the machine's power
 */
public record SqliteDialect(Path file, boolean isDurable) implements Dialect {
    private static final Syntax SYNTAX = new Syntax(
            "INTEGER PRIMARY KEY",
            "INTEGER PRIMARY KEY AUTOINCREMENT",
            "TEXT",
            "BLOB",
            "octet_length(tuple)",
            "json_each(?)",
            "IN (SELECT value FROM json_each(?))",
            "IN (SELECT value FROM json_each(?))",
            " WITHOUT ROWID");
    private static final int INSERT_CHARS = 1 << 20;

    @Override
    public String address() {
        return file.toString();
    }

    @Override
    public Syntax syntax() {
        return SYNTAX;
    }

    @Override
    public boolean hasOneWriter() {
        return true;
    }

    @Override
    public Session connect(boolean create) {
        return SqliteSession.open(file, create, isDurable);
    }

    @Override
    public boolean exists(Session session, String name) {
        return session.hasRows("SELECT 1 FROM sqlite_master WHERE name = ? COLLATE NOCASE", name);
    }

    @Override
    public String schemaOf(Session session) {
        return "main";
    }

    /** The file that the connection has open. */
    public static String fileOf(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("PRAGMA database_list")) {
            row.next();
            String file = row.getString("file");
            if (file.isEmpty()) {
                throw new SQLException("a store needs a SQLite file, and this database is in memory or temporary");
            }
            return file;
        }
    }

    /**
     * The table, and triggers that check its rows. A CHECK would be parsed by every program that opens the file, and SQLite 3.38 to 3.40
     * refuses a whole schema for a JSON function in one, unless it trusts the schema.
     */
    private static List<String> spaceTable(Space space) {
        String table = Identifiers.quotedTable(space);
        // The WHEN passes the commonest tuples at less cost: between its bounds lie only texts that open an array and
        // go on with a field. A trigger would call char(0) for each row, and the cast costs less.
        String checks = """
            WHEN NOT (NEW.tuple > '[!' AND NEW.tuple < '[]' AND json_valid(NEW.tuple)
              AND instr(NEW.tuple, '\\u') = 0 AND instr(NEW.tuple, CAST(x'00' AS TEXT)) = 0)
            BEGIN
              SELECT CASE
                WHEN NOT CASE WHEN typeof(NEW.tuple) = 'text' AND json_valid(NEW.tuple) THEN json_array_length(NEW.tuple) > 0 ELSE 0 END
                THEN RAISE(ABORT, 'a tuple is a JSON array with at least one field')
                WHEN NOT (%s)
                THEN RAISE(ABORT, 'a tuple holds no NUL and no half of a surrogate pair') END;
            END""".formatted(wellFormedStrings());

        return List.of(
                "CREATE TABLE IF NOT EXISTS " + table + " (id INTEGER PRIMARY KEY, tuple TEXT NOT NULL)",
                "CREATE TRIGGER IF NOT EXISTS " + Identifiers.part("check", space, "insert") + " BEFORE INSERT ON "
                        + table + "\n" + checks,
                "CREATE TRIGGER IF NOT EXISTS " + Identifiers.part("check", space, "update")
                        + " BEFORE UPDATE OF tuple ON " + table + "\n" + checks);
    }

    @Override
    public void createSpace(Session session, Space space) {
        spaceTable(space).forEach(session::execute);
        long fitting = session.singleLong("""
                SELECT count(*) FROM pragma_table_info(?)
                WHERE lower(name) = 'tuple' OR (lower(name) = 'id' AND upper(type) = 'INTEGER' AND pk = 1)""", Identifiers.table(space));
        if (fitting != 2) {
            throw session.refusal("the table " + Identifiers.table(space)
                    + " cannot be a space: it needs the columns id INTEGER PRIMARY KEY and tuple TEXT");
        }
    }

    /** Refuses what PostgreSQL's jsonb refuses. Only text with a Unicode escape in it pays for the search. */
    private static String wellFormedStrings() {
        // With escaped backslashes gone, each backslash starts an escape. JSON holds no raw control character, so
        // char(1) can stand for the start of a high surrogate's escape, and char(2) for a low one's.
        String escapes = "lower(replace(' ' || NEW.tuple, '\\\\', '__'))";
        String marked = escapes;
        for (char digit : "89abcdef".toCharArray()) {
            marked = "replace(%s, '\\ud%c', char(%d))".formatted(marked, digit, digit < 'c' ? 1 : 2);
        }
        return """
                instr(NEW.tuple, char(0)) = 0 AND (instr(NEW.tuple, '\\u') = 0 OR NOT (
                  instr(%1$s, '\\u0000') > 0
                  OR %2$s GLOB '*' || char(1) || '??[^' || char(2) || ']*'
                  OR %2$s GLOB '*[^' || char(1) || ']??' || char(2) || '*'))""".formatted(escapes, marked);
    }

    @Override
    public void createWatch(Session session, Space space, String program) {
        session.execute("""
                CREATE TRIGGER %1$s AFTER INSERT ON %2$s WHEN EXISTS (SELECT 1 FROM klaim_waiter)
                BEGIN
                  UPDATE klaim_arrival SET last_row = max(last_row, NEW.id)
                  WHERE id = (SELECT id FROM klaim_arrival WHERE program = %3$s ORDER BY %5$s DESC LIMIT 1)
                    AND growing AND space = %4$s AND NEW.id BETWEEN first_row AND last_row + 1;
                  INSERT INTO klaim_arrival (program, space, first_row, last_row, growing)
                  SELECT %3$s, %4$s, NEW.id, NEW.id, 1 WHERE changes() = 0;
                END""".formatted(
                        Identifiers.watch(space, program),
                        Identifiers.quotedTable(space),
                        literal(program),
                        literal(space.name()),
                        Session.INDEXED_ID));
    }

    @Override
    public void dropWatch(Session session, Space space, String program) {
        session.execute("DROP TRIGGER IF EXISTS " + Identifiers.watch(space, program));
    }

    @Override
    public void dropIndex(Session session, Space space, Shape shape, Set<Shape> stillSought) {
        List<String> names = new ArrayList<>(SqliteIndex.memberIndexes(session, space, shape));
        names.add(SqliteIndex.own(space, shape).name());
        names.add(SqliteIndex.common(space, shape).name());
        stillSought.stream()
                .filter(other -> !SqliteIndex.own(space, other).exists(session))
                .forEach(other -> names.remove(SqliteIndex.common(space, other).name()));
        names.forEach(name -> session.execute("DROP INDEX IF EXISTS " + name));
    }

    @Override
    public String firstMatch(Connection connection, String schema, Space space, Shape shape) {
        return SqliteTupleFinder.firstMatch(schema, space, shape);
    }

    static String literal(String text) {
        return "'" + text.replace("'", "''") + "'";
    }

    @Override
    public TupleFinder finder(Session session, Space space, Shape shape) {
        SqliteIndex index = Stream.of(SqliteIndex.own(space, shape), SqliteIndex.common(space, shape))
                .filter(candidate -> candidate.exists(session))
                .findFirst()
                .orElse(null);
        return new SqliteTupleFinder(space, shape, index);
    }

    /** SQLite checks the whole schema after each ALTER, and would refuse over a view of the user's that is broken already. */
    @Override
    public void alter(Session session, Runnable changes) {
        session.execute("PRAGMA writable_schema = ON");
        changes.run();
        session.execute("PRAGMA writable_schema = OFF");
    }

    @Override
    public Function<Session, UserRows> describe(Session session, UserTable table) {
        ColumnMapping<SqliteColumn> mapping =
                ColumnMapping.of(session, SqliteCatalog.layout(session, table.name()), table.kind());
        UserRows.Traits traits = SqliteCatalog.traits(session, mapping);
        if (traits.isView()) {
            return own -> new SqliteViewRows(own, mapping, traits);
        }
        SqliteDeferredKeys deferredKeys = SqliteDeferredKeys.of(session);
        boolean mayRollBack = SqliteCatalog.mentions(session, mapping.table(), "table", "CONFLICT\\s+ROLLBACK");
        boolean collates = Stream.of("table", "index")
                .anyMatch(type -> SqliteCatalog.mentions(session, mapping.table(), type, "COLLATE"));
        Set<String> collated = SqliteCatalog.collated(session, mapping.table());
        return own -> new SqliteUserRows(own, mapping, traits, deferredKeys, mayRollBack, collates, collated);
    }

    @Override
    public CaptureSql captures() {
        return new SqliteCapture();
    }

    @Override
    public String quoted(String text) {
        return literal(text);
    }

    @Override
    public void add(Session session, Space space, List<List<Value>> tuples) {
        // json_each gives an element that is an array as text, with its numbers as they were spelled.
        String sql = "INSERT INTO " + Identifiers.quotedTable(space) + " (tuple) SELECT value FROM json_each(?)";
        StringBuilder json = new StringBuilder();
        for (Iterator<List<Value>> rest = tuples.iterator(); rest.hasNext(); ) {
            Json.appendTuple(json.append(json.isEmpty() ? '[' : ','), rest.next());
            if (json.length() > INSERT_CHARS || !rest.hasNext()) {
                session.update(sql, json.append(']').toString());
                json.setLength(0);
            }
        }
    }
}
