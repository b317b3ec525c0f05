package io.klaimflow.sql.postgres;

import io.klaimflow.lang.value.Value;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import io.klaimflow.sql.usertable.ColumnMapping;
import io.klaimflow.sql.usertable.TableDefinition;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Inserts rows into a user's table, or upserts them if the locality marks keys, with the result of doing so one by one.
 *
 * @param inSets see {@link PostgresSets#puts}
 */
record PostgresUpsert(Session session, ColumnMapping<PostgresColumn> mapping, boolean inSets) {
    /** The driver sends the statements without waiting in between. */
    void write(List<List<Value>> tuples) throws SQLException {
        PostgresGivenRows given = new PostgresGivenRows(mapping.fields(), tuples);
        if (mapping.fields().stream().anyMatch(PostgresColumn::hasOwnSyntax)) {
            convert(given, tuples);
        }
        PreparedStatement statement =
                session.prepare(mapping.keys().isEmpty() ? insert(given, given.sql()) : upsert(given));
        for (List<List<Value>> set : sets(tuples)) {
            Object[] parameters = given.parameters(set);
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            statement.addBatch();
        }
        statement.executeBatch();
        statement.clearParameters();
    }

    /** Apart from the write, because only here is it certain that an error is a value's and not a trigger's. */
    private void convert(PostgresGivenRows given, List<List<Value>> tuples) throws SQLException {
        try {
            session.prepare("SELECT count(given.*) FROM " + given.sql(), given.parameters(tuples))
                    .executeQuery()
                    .close();
        } catch (SQLException e) {
            throw PostgresErrors.ofConversion(e);
        }
    }

    /**
     * The rows of each statement. One statement cannot write a key twice, so a key's second row goes into the second set, and so
     * on. All inserts are then in the first set, in their order.
     */
    private List<List<List<Value>>> sets(List<List<Value>> tuples) {
        if (inSets && mapping.keys().isEmpty()) {
            return List.of(tuples);
        }
        List<Integer> keyFields =
                mapping.keys().stream().map(mapping.fields()::indexOf).toList();
        List<List<List<Value>>> sets = new ArrayList<>();
        Map<List<Value>, Integer> counts = new HashMap<>();
        int first = 0;
        for (List<Value> tuple : tuples) {
            List<Value> key = inSets ? exactKey(tuple, keyFields) : null;
            int set = key == null ? sets.size() : first + counts.merge(key, 1, Integer::sum) - 1;
            if (set == sets.size()) {
                sets.add(new ArrayList<>());
            }
            sets.get(set).add(tuple);
            if (key == null) {
                first = sets.size();
                counts = new HashMap<>();
            }
        }
        return sets;
    }

    /** Null if the table may take the key for one that is spelled differently, or makes it up. */
    private @Nullable List<Value> exactKey(List<Value> tuple, List<Integer> keyFields) {
        List<Value> key = new ArrayList<>(keyFields.size());
        for (int field : keyFields) {
            Value value = tuple.get(field);
            if (value instanceof Value.Null || !mapping.fields().get(field).keepsExactly(value)) {
                return null;
            }
            key.add(value);
        }
        return key;
    }

    private String insert(PostgresGivenRows given, String source) {
        return "INSERT INTO " + mapping.table().sql() + " AS t ("
                + Sql.join(mapping.inserted(), ", ", PostgresColumn::sql) + ") OVERRIDING SYSTEM VALUE SELECT "
                + Sql.join(mapping.inserted(), ", ", column -> givenOrNext(given, column)) + " FROM " + source;
    }

    private static String givenOrNext(PostgresGivenRows given, PostgresColumn column) {
        String sequence = column.sequence();
        return sequence == null
                ? given.value(column)
                : "coalesce(" + given.value(column) + ", nextval(" + PostgresDialect.literal(sequence) + "))";
    }

    /**
     * Unless all columns are given it tries the update first, because an insert is refused for a missing NOT NULL column before any conflict is seen. ON CONFLICT is then for a row that someone else inserts meanwhile.
     */
    private String upsert(PostgresGivenRows given) {
        List<PostgresColumn> updated =
                mapping.updated().stream().filter(column -> !column.fixed()).toList();
        String target = mapping.table().sql() + " AS t";
        String sameKey = " WHERE " + Sql.join(mapping.keys(), " AND ", key -> key.isByIndex(given.value(key)));
        String existing = updated.isEmpty()
                ? "SELECT given.ordinal FROM " + target + ", given" + sameKey
                : "UPDATE " + target + ColumnMapping.assignments(updated, "t.", given::value) + " FROM given" + sameKey
                        + " RETURNING given.ordinal";
        // A trigger or a sequence may have changed the excluded row.
        Function<PostgresColumn, String> again =
                column -> inSets ? "excluded." + column.sql() : "(SELECT " + given.value(column) + " FROM given)";
        String onConflict = " ON CONFLICT (" + Sql.join(mapping.keys(), ", ", PostgresColumn::sql) + ") DO "
                + (updated.isEmpty() ? "NOTHING" : "UPDATE" + ColumnMapping.assignments(updated, "t.", again));
        boolean deferrable =
                mapping.table().uniqueOn(mapping.keys()).stream().anyMatch(TableDefinition.Index::deferrable);
        if (inSets && !deferrable && mapping.listsAllColumns()) {
            return insert(given, given.sql()) + onConflict;
        }
        return "WITH given AS (SELECT * FROM " + given.sql() + "), klaim_existing AS (" + existing + ") "
                + insert(given, "given WHERE ordinal NOT IN (SELECT ordinal FROM klaim_existing)")
                + (deferrable ? "" : onConflict);
    }
}
