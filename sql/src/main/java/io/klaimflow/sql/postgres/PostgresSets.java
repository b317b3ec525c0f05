package io.klaimflow.sql.postgres;

import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.usertable.ColumnMapping;
import java.util.List;

/**
 * Which statements may deal with many rows of a user's table at once, and still do what one statement for each row would.
 *
 * @param puts whether no row's insert or update can depend on that of a row with another key
 * @param deletes whether a row's ctid identifies it, and deleting it does nothing else
 */
record PostgresSets(boolean puts, boolean deletes) {
    /**
     * Rows depend on each other through a unique or exclusion index on a column that an upsert changes, or through a default or
     * a check that calls a function which may read the table.
     */
    private static final String FACTS = """
            WITH given AS (SELECT ?::regclass AS own, ?::name[] AS updated),
              family AS (SELECT own AS member FROM given UNION SELECT relid FROM given, pg_partition_tree(own)),
              rules AS (
                SELECT 'pg_attrdef'::regclass AS class, oid FROM pg_attrdef, family WHERE adrelid = member
                UNION ALL SELECT 'pg_constraint'::regclass, oid FROM pg_constraint, family WHERE conrelid = member)
            SELECT EXISTS (
                SELECT FROM pg_index, family, pg_attribute
                WHERE indrelid = member AND (indisunique OR indisexclusion) AND attrelid = member AND attname = ANY (updated)
                  AND (indexprs IS NOT NULL OR indpred IS NOT NULL OR attnum = ANY (indkey::smallint[]) OR EXISTS (
                    SELECT FROM pg_attribute a
                    WHERE a.attrelid = member AND a.attgenerated <> '' AND a.attnum = ANY (indkey::smallint[]))))
              OR EXISTS (
                SELECT FROM rules, pg_depend, pg_proc p, pg_language l
                WHERE classid = class AND objid = rules.oid AND refclassid = 'pg_proc'::regclass AND refobjid = p.oid
                  AND prolang = l.oid AND provolatile <> 'i' AND lanname NOT IN ('c', 'internal')),
              relkind = 'r'
            FROM given, pg_class WHERE oid = own""";

    static PostgresSets of(Session session, ColumnMapping<PostgresColumn> mapping, UserRows.Traits traits) {
        List<PostgresColumn> updated = mapping.keys().isEmpty() ? List.of() : mapping.updated();
        return session.first(
                        FACTS,
                        row -> new PostgresSets(
                                traits.hasIndependentPuts()
                                        && !row.getBoolean(1)
                                        && updated.stream().noneMatch(PostgresColumn::numbered),
                                row.getBoolean(2) && !traits.deletesSpread()),
                        mapping.table().sql(),
                        updated.stream().map(PostgresColumn::name).toArray(String[]::new))
                .orElseThrow();
    }
}
