package io.klaimflow.sql;

import java.util.List;
import java.util.function.Function;

/** The statement that writes one row of a user's table. Its parameter is a JSON object of the fields f0, f1 and so on. */
final class PostgresPut {
    private final Mapping<PostgresColumn> mapping;
    private final String target;

    private PostgresPut(Mapping<PostgresColumn> mapping) {
        this.mapping = mapping;
        target = mapping.table().sql() + " AS t";
    }

    static String sql(Mapping<PostgresColumn> mapping) {
        PostgresPut put = new PostgresPut(mapping);
        return mapping.keys().isEmpty() ? put.insert(put.givenRow()) : put.upsert();
    }

    private String givenRow() {
        return "jsonb_to_record(?::jsonb) AS given ("
                + Layout.joined(mapping.fields(), ", ", column -> field(column) + " " + column.inputType()) + ")";
    }

    private String field(PostgresColumn column) {
        return "f" + mapping.fields().indexOf(column);
    }

    private String given(PostgresColumn column) {
        return "given." + field(column) + "::" + column.type();
    }

    private String insert(String source) {
        return "INSERT INTO " + target + " (" + Layout.joined(mapping.inserted(), ", ", PostgresColumn::sql)
                + ") OVERRIDING SYSTEM VALUE SELECT " + Layout.joined(mapping.inserted(), ", ", this::givenOrNext)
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
        String sameKey =
                " WHERE " + Layout.joined(mapping.keys(), " AND ", key -> "t." + key.sql() + " = " + given(key));
        String existing = updated.isEmpty()
                ? "SELECT 1 FROM " + target + ", given" + sameKey
                : "UPDATE " + target + assignments(updated, this::given) + " FROM given" + sameKey + " RETURNING 1";
        String onConflict = " ON CONFLICT (" + Layout.joined(mapping.keys(), ", ", PostgresColumn::sql) + ") DO "
                + (updated.isEmpty()
                        ? "NOTHING"
                        : "UPDATE" + assignments(updated, column -> "(SELECT " + given(column) + " FROM given)"));
        boolean deferrable = mapping.table().uniqueOn(mapping.keys()).stream().anyMatch(Layout.Index::deferrable);
        return "WITH given AS (SELECT * FROM " + givenRow() + "), klaim_existing AS (" + existing + ") "
                + insert("given WHERE NOT EXISTS (SELECT FROM klaim_existing)") + (deferrable ? "" : onConflict);
    }

    private static String assignments(List<PostgresColumn> columns, Function<PostgresColumn, String> value) {
        return " SET "
                + Layout.joined(
                        columns,
                        ", ",
                        column -> column.sql() + " = "
                                + (column.numbered()
                                        ? "coalesce(" + value.apply(column) + ", t." + column.sql() + ")"
                                        : value.apply(column)));
    }
}
