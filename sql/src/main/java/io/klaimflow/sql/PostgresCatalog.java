package io.klaimflow.sql;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Asks PostgreSQL about a user's table. */
final class PostgresCatalog {
    private static final String TABLES = """
        SELECT relname, c.oid, relkind IN ('r', 'p'), format('%I.%I', nspname, relname)
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND coalesce(nspname = ?::text, pg_table_is_visible(c.oid))""";

    private static final String COLUMNS = """
        WITH RECURSIVE typed AS (
          SELECT attnum, attname, atttypid, attgenerated, attidentity, attrelid FROM pg_attribute
          WHERE attrelid = ?::bigint::oid AND attnum > 0 AND NOT attisdropped
          UNION ALL SELECT attnum, attname, typbasetype, attgenerated, attidentity, attrelid
          FROM typed JOIN pg_type t ON t.oid = atttypid WHERE typtype = 'd')
        SELECT attname, format_type(atttypid, -1), typcategory, attgenerated <> '',
          pg_get_serial_sequence(attrelid::regclass::text, attname), attidentity = 'a'
        FROM typed JOIN pg_type t ON t.oid = atttypid WHERE typtype <> 'd' ORDER BY attnum""";

    private static final String INDEXES = """
        SELECT ARRAY (
            SELECT coalesce(attname::text, '') FROM unnest(indkey::smallint[]) WITH ORDINALITY AS k (num, place)
            LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = num WHERE place <= indnkeyatts ORDER BY place),
          indisunique, NOT indimmediate, indisprimary
        FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am m ON m.oid = relam
        WHERE indrelid = ?::bigint::oid AND indisvalid AND indpred IS NULL AND amname IN ('btree', 'hash')""";

    private static final List<PostgresColumn> PLACE =
            List.of(PostgresColumn.system("tableoid", "oid"), PostgresColumn.system("ctid", "tid"));

    private record Relation(long oid, boolean isTable, String sql) {}

    private PostgresCatalog() {}

    static Layout<PostgresColumn> layout(Session session, String written) {
        TableName wanted = TableName.parse(written, session);
        TableName.Part qualifier = wanted.schema();
        String schema = qualifier == null
                ? null
                : qualifier.among(
                        session.list("SELECT nspname FROM pg_namespace", row -> row.getString(1)),
                        session,
                        "the database",
                        "schema");
        Map<String, Relation> relations = new TreeMap<>();
        session.list(
                        TABLES,
                        row -> Map.entry(
                                row.getString(1), new Relation(row.getLong(2), row.getBoolean(3), row.getString(4))),
                        schema)
                .forEach(entry -> relations.put(entry.getKey(), entry.getValue()));
        String name = wanted.table()
                .among(
                        relations.keySet(),
                        session,
                        schema == null ? "the search path" : "the schema " + schema,
                        "table");
        Relation relation = Objects.requireNonNull(relations.get(name));
        if (!relation.isTable()) {
            throw session.refusal(
                    name + " is a view or a foreign table, and only a plain or partitioned table will do");
        }

        List<PostgresColumn> columns = session.list(COLUMNS, PostgresCatalog::column, relation.oid());
        List<PostgresColumn> primaryKey = new ArrayList<>();
        List<Layout.Index> indexes = session.list(
                INDEXES,
                row -> {
                    List<String> names = List.of((String[]) row.getArray(1).getArray());
                    if (row.getBoolean(4)) {
                        names.forEach(part -> primaryKey.add(Layout.named(columns, part)));
                    }
                    return new Layout.Index(names, row.getBoolean(2), row.getBoolean(3));
                },
                relation.oid());
        return new Layout<>(
                name,
                relation.sql(),
                columns,
                primaryKey.isEmpty() ? PLACE : primaryKey,
                !primaryKey.isEmpty(),
                indexes);
    }

    private static PostgresColumn column(ResultSet row) throws SQLException {
        String type = row.getString(2);
        return new PostgresColumn(
                row.getString(1),
                type,
                PostgresColumn.Family.of(type, row.getString(3)),
                row.getBoolean(4),
                row.getString(5),
                row.getBoolean(6));
    }
}
