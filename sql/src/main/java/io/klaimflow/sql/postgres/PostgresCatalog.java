package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.TableDefinition;
import io.klaimflow.sql.usertable.TableName;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Asks PostgreSQL about a user's table. */
final class PostgresCatalog {
    private static final String TABLES = """
        SELECT relname, c.oid, relkind IN ('r', 'p'), format('%I.%I', nspname, relname)
        FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND coalesce(nspname = ?::text, pg_table_is_visible(c.oid))""";

    private static final String COLUMNS = """
        WITH RECURSIVE typed AS (
          SELECT attnum, attname, atttypid, attgenerated, attidentity, attrelid, atttypmod, attcollation, attnotnull FROM pg_attribute
          WHERE attrelid = ?::bigint::oid AND attnum > 0 AND NOT attisdropped
          UNION ALL SELECT attnum, attname, typbasetype, attgenerated, attidentity, attrelid, typtypmod, attcollation, attnotnull
          FROM typed JOIN pg_type t ON t.oid = atttypid WHERE typtype = 'd')
        SELECT attname, format_type(atttypid, -1), typcategory, attgenerated <> '',
          pg_get_serial_sequence(attrelid::regclass::text, attname), attidentity = 'a',
                CASE WHEN atttypmod < 0 THEN 16383 ELSE (((atttypmod - 4) & 2047) # 1024) - 1024 END,
                NOT EXISTS (SELECT FROM pg_collation c WHERE c.oid = attcollation AND NOT collisdeterministic),
          coalesce((
            SELECT CASE CASE collprovider WHEN 'd' THEN coalesce(to_jsonb(d) ->> 'datlocprovider', 'c') ELSE collprovider::text END
              WHEN 'b' THEN 'C' WHEN 'c' THEN CASE collprovider WHEN 'd' THEN datcollate::text ELSE collcollate::text END END
            FROM pg_collation c, pg_database d WHERE c.oid = attcollation AND datname = current_database()), ''),
          NOT attnotnull
        FROM typed JOIN pg_type t ON t.oid = atttypid WHERE typtype <> 'd' ORDER BY attnum""";

    private static final String INDEXES = """
        SELECT ARRAY (
            SELECT coalesce(attname::text, '') FROM unnest(indkey::smallint[]) WITH ORDINALITY AS k (num, place)
            LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = num WHERE place <= indnkeyatts ORDER BY place),
          indisunique, NOT indimmediate, indisprimary
        FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am m ON m.oid = relam
        WHERE indrelid = ?::bigint::oid AND indisvalid AND indpred IS NULL AND amname IN ('btree', 'hash')""";

    /** In {@code tgtype}, 4 is an insert, 8 a delete and 16 an update. */
    private static final String TRAITS = """
            WITH given AS (SELECT ?::regclass AS own, ?::boolean AS updates),
            family AS (
                SELECT own AS member FROM given
                UNION SELECT relid FROM given, pg_partition_tree(coalesce(pg_partition_root(own), own))),
            odd AS (
                SELECT EXISTS (
                    SELECT FROM pg_class, family
                    WHERE oid = member AND (relhasrules OR relrowsecurity OR (relhassubclass AND relkind = 'r'))) AS is_odd),
            triggers AS (SELECT tgtype FROM pg_trigger, family WHERE tgrelid = member AND NOT tgisinternal),
            children AS (SELECT confupdtype, confdeltype FROM pg_constraint, family WHERE confrelid = member)
            SELECT coalesce(pg_partition_root(own), own)::oid::text,
                is_odd OR EXISTS (SELECT FROM triggers WHERE tgtype & 4 <> 0 OR (updates AND tgtype & 16 <> 0))
                    OR (updates AND EXISTS (SELECT FROM children WHERE confupdtype NOT IN ('a', 'r'))),
                is_odd OR EXISTS (SELECT FROM triggers WHERE tgtype & 8 <> 0)
                    OR EXISTS (SELECT FROM children WHERE confdeltype NOT IN ('a', 'r')),
                ARRAY (
                    SELECT coalesce(pg_partition_root(confrelid), confrelid::regclass)::oid::text FROM pg_constraint, family
                    WHERE conrelid = member AND contype = 'f')
            FROM given, odd""";

    private static final List<PostgresColumn> PHYSICAL_ORDER =
            List.of(PostgresColumn.system("tableoid", "oid"), PostgresColumn.system("ctid", "tid"));

    private record Relation(long oid, boolean isTable, String sql) {}

    private PostgresCatalog() {}

    static TableDefinition<PostgresColumn> layout(Session session, String written) {
        TableName wanted = TableName.parse(written, session);
        TableName.Part qualifier = wanted.schema();
        String schema = qualifier == null
                ? null
                : qualifier.among(
                        session.strings("SELECT nspname FROM pg_namespace"), session, "the database", "schema");
        Map<String, Relation> relations = new TreeMap<>();
        session.list(
                        TABLES,
                        row -> Map.entry(
                                row.getString(1), new Relation(row.getLong(2), row.getBoolean(3), row.getString(4))),
                        schema)
                .forEach(entry -> relations.put(entry.getKey(), entry.getValue()));
        String owner = schema == null ? "the search path" : "the schema " + schema;
        String name = wanted.table().among(relations.keySet(), session, owner, "table");
        Relation relation = Objects.requireNonNull(relations.get(name));
        List<PostgresColumn> columns = session.list(COLUMNS, row -> column(row, relation), relation.oid());
        if (!relation.isTable()) {
            return TableDefinition.view(name, relation.sql(), columns);
        }
        List<PostgresColumn> primaryKey = new ArrayList<>();
        List<TableDefinition.Index> indexes = session.list(
                INDEXES,
                row -> {
                    List<String> names = List.of((String[]) row.getArray(1).getArray());
                    if (row.getBoolean(4)) {
                        names.forEach(part -> primaryKey.add(TableDefinition.named(columns, part)));
                    }
                    return new TableDefinition.Index(names, row.getBoolean(2), row.getBoolean(3));
                },
                relation.oid());
        List<PostgresColumn> order = primaryKey.isEmpty() ? PHYSICAL_ORDER : primaryKey;
        return new TableDefinition<>(name, relation.sql(), columns, order, !primaryKey.isEmpty(), indexes);
    }

    /** Whether a write of one row may change another of its table: by a foreign key, a rule, or a trigger that names the table or builds SQL. */
    private static final String REACHES_OWN_ROWS = """
            SELECT FROM pg_class c WHERE c.oid = ?::regclass AND (c.relhasrules
              OR EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND confrelid = c.oid)
              OR EXISTS (
                SELECT FROM pg_trigger, pg_proc p WHERE tgrelid = c.oid AND NOT tgisinternal AND p.oid = tgfoid AND tgname NOT LIKE 'klaim%'
                  AND (strpos(lower(prosrc), lower(c.relname)) > 0 OR prosrc ILIKE '%execute%')))""";

    static UserRows.Traits traits(Session session, ColumnMapping<PostgresColumn> mapping) {
        PostgresColumn first = mapping.fields().get(0);
        boolean hasBuckets = mapping.table().hasPrimaryKey()
                && mapping.table().order().get(0).equals(first)
                && first.comparesExactly()
                && (mapping.keys().isEmpty() || mapping.keys().contains(first))
                && !session.hasRows(REACHES_OWN_ROWS, mapping.table().sql());
        return session.first(
                        TRAITS,
                        row -> new UserRows.Traits(
                                row.getString(1),
                                row.getBoolean(2),
                                row.getBoolean(3),
                                Set.copyOf(List.of((String[]) row.getArray(4).getArray())),
                                mapping.table().isView(),
                                hasBuckets),
                        mapping.table().sql(),
                        !mapping.keys().isEmpty())
                .orElseThrow();
    }

    /** A column whose sequence is of a wider type, and has gone past what the column holds. Each row then fails as if by its own data. */
    static Optional<String> outgrownColumn(Session session, TableDefinition<PostgresColumn> table) {
        String sql =
                "SELECT 1 WHERE CASE WHEN has_sequence_privilege(?, 'SELECT, USAGE') THEN pg_sequence_last_value(?::regclass) > ? END";
        Map<String, Integer> largest = Map.of("smallint", (int) Short.MAX_VALUE, "integer", Integer.MAX_VALUE);
        return table.columns().stream()
                .filter(column -> column.numbered() && largest.containsKey(column.type()))
                .filter(column ->
                        session.hasRows(sql, column.sequence(), column.sequence(), largest.get(column.type())))
                .map(PostgresColumn::name)
                .findFirst();
    }

    private static PostgresColumn column(ResultSet row, Relation relation) throws SQLException {
        String type = row.getString(2);
        return new PostgresColumn(
                row.getString(1),
                type,
                PostgresColumn.Family.of(type, row.getString(3)),
                row.getBoolean(4),
                row.getString(5),
                row.getBoolean(6),
                row.getInt(7),
                row.getBoolean(8),
                row.getString(9),
                // Nothing holds a foreign table to its NOT NULL.
                row.getBoolean(10) || !relation.isTable());
    }
}
