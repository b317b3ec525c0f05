package io.klaimflow.sql.postgres;

import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.TableDefinition;
import java.util.List;

/** The statement that writes one row of a user's table. Its parameter is a JSON object of the fields f0, f1 and so on. */
record PostgresUpsert(ColumnMapping<PostgresColumn> mapping) {
    String sql() {
        return mapping.keys().isEmpty() ? insert(givenRow()) : upsert();
    }

    /** Only turns the fields of rows into their columns' types. Its parameter is a JSON array of those objects. */
    String conversion() {
        return "SELECT count(given.*) FROM jsonb_to_recordset(?::jsonb) AS given " + types();
    }

    private String givenRow() {
        return "jsonb_to_record(?::jsonb) AS given " + types();
    }

    private String types() {
        return "(" + Sql.join(mapping.fields(), ", ", column -> field(column) + " " + column.inputType()) + ")";
    }

    private String field(PostgresColumn column) {
        return "f" + mapping.fields().indexOf(column);
    }

    private String given(PostgresColumn column) {
        String given = "given." + field(column) + "::" + column.type();
        return column.storesNullAsJson() ? "coalesce(" + given + ", 'null')" : given;
    }

    private String insert(String source) {
        return "INSERT INTO " + mapping.table().sql() + " AS t ("
                + Sql.join(mapping.inserted(), ", ", PostgresColumn::sql)
                + ") OVERRIDING SYSTEM VALUE SELECT " + Sql.join(mapping.inserted(), ", ", this::givenOrNext)
                + " FROM " + source;
    }

    private String givenOrNext(PostgresColumn column) {
        String sequence = column.sequence();
        return sequence == null
                ? given(column)
                : "coalesce(" + given(column) + ", nextval(" + PostgresDialect.literal(sequence) + "))";
    }

    /**
     * It tries the update first, because an insert is refused for a missing NOT NULL column before any conflict is seen. ON
     * CONFLICT is for a row that someone else inserts meanwhile.
     */
    private String upsert() {
        List<PostgresColumn> updated =
                mapping.updated().stream().filter(column -> !column.fixed()).toList();
        String target = mapping.table().sql() + " AS t";
        String sameKey = " WHERE " + Sql.join(mapping.keys(), " AND ", key -> "t." + key.sql() + " = " + given(key));
        String existing = updated.isEmpty()
                ? "SELECT 1 FROM " + target + ", given" + sameKey
                : "UPDATE " + target + ColumnMapping.assignments(updated, "t.", this::given) + " FROM given" + sameKey
                        + " RETURNING 1";
        String onConflict = " ON CONFLICT (" + Sql.join(mapping.keys(), ", ", PostgresColumn::sql) + ") DO "
                + (updated.isEmpty()
                        ? "NOTHING"
                        : "UPDATE"
                                + ColumnMapping.assignments(
                                        updated, "t.", column -> "(SELECT " + given(column) + " FROM given)"));
        boolean deferrable =
                mapping.table().uniqueOn(mapping.keys()).stream().anyMatch(TableDefinition.Index::deferrable);
        return "WITH given AS (SELECT * FROM " + givenRow() + "), klaim_existing AS (" + existing + ") "
                + insert("given WHERE NOT EXISTS (SELECT FROM klaim_existing)") + (deferrable ? "" : onConflict);
    }
}
