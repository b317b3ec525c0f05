package io.klaimflow.sql.sqlite;

import io.klaimflow.runtime.model.Inbox;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.sql.dialect.CaptureSql;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import java.util.ArrayList;
import java.util.List;

/** A {@link Capture} in SQLite: what its triggers rest on. {@link SqliteCaptureTriggers} has their code. */
final class SqliteCapture implements CaptureSql {
    /** SQLite rewrites a trigger when a column is renamed, so its text tells whether it still reads the columns that it did. */
    private static final String FACTS = """
            SELECT json_group_object(subject, state) FROM (
              SELECT 'column ' || name AS subject, upper(type) AS state FROM pragma_table_xinfo(%1$s) WHERE name IN (%2$s)
              UNION ALL SELECT 'index ' || listed.name, coalesce((SELECT sql FROM sqlite_master WHERE name = listed.name),
                  (SELECT group_concat(name || ' ' || coll) FROM pragma_index_xinfo(listed.name) WHERE key))
                FROM pragma_index_list(%1$s) AS listed WHERE "unique"
              UNION ALL SELECT 'trigger ' || name || ' on ' || tbl_name, sql FROM sqlite_master
                WHERE type = 'trigger' AND name GLOB '%3$s*' AND tbl_name = %1$s COLLATE NOCASE)""";

    @Override
    public List<String> preamble(Session session) {
        return List.of();
    }

    @Override
    public List<String> create(Session session, Capture capture, boolean existingRows) {
        ColumnMapping<SqliteColumn> mapping = mapping(session, capture);
        SqliteCaptureTriggers triggers =
                new SqliteCaptureTriggers(capture, mapping, SqliteUniqueIndex.of(session, mapping.table()));
        List<String> statements = new ArrayList<>(triggers.create());
        if (existingRows) {
            statements.add(triggers.copyExisting());
        }
        return statements;
    }

    private static ColumnMapping<SqliteColumn> mapping(Session session, Capture capture) {
        return ColumnMapping.captured(session, SqliteCatalog.layout(session, capture.table()), capture.kind());
    }

    @Override
    public List<String> drop(Inbox inbox) {
        return SqliteCaptureTriggers.drop(Identifiers.capture(inbox));
    }

    @Override
    public List<String> dropFormer(Session session, String table, Space space) {
        String name = Identifiers.part(
                "capture", space, SqliteCatalog.layout(session, table).sql());
        return List.of("DROP TRIGGER IF EXISTS " + name + "_insert", "DROP TRIGGER IF EXISTS " + name + "_update");
    }

    @Override
    public String facts(Session session, Capture capture) {
        ColumnMapping<SqliteColumn> mapping = mapping(session, capture);
        return FACTS.formatted(
                SqliteDialect.literal(mapping.table().name()),
                Sql.join(mapping.fields(), ", ", column -> SqliteDialect.literal(column.name())),
                Identifiers.capture(capture.inbox()));
    }
}
