package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.UserRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** For tests on tables of the user's. */
abstract class TableFixture extends StoreFixture {
    TableFixture(Database.Kind kind, Path directory) {
        super(kind, directory);
    }

    /** Runs SQL in which {@code $serial} is a primary key that numbers the rows. */
    final void define(String... statements) {
        String serial = onSqlite() ? "INTEGER PRIMARY KEY" : "bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY";
        database.execute(
                Stream.of(statements).map(sql -> sql.replace("$serial", serial)).toArray(String[]::new));
    }

    /** @param columns as a program lists them */
    static UserTable table(String name, String columns) {
        return locality(name, columns, false);
    }

    static UserTable queue(String name, String columns) {
        return locality(name, columns, true);
    }

    private static UserTable locality(String name, String columns, boolean queue) {
        List<String> listed = List.of(columns.split(", ", -1));
        return new UserTable(
                name,
                new Locality.Table(
                        listed.stream()
                                .map(column -> column.replace("key ", ""))
                                .toList(),
                        listed.stream()
                                .filter(column -> column.startsWith("key "))
                                .map(column -> column.replace("key ", ""))
                                .toList(),
                        queue));
    }

    final Map<Integer, String> put(UserTable table, List<List<Value>> tuples) {
        return write(tx -> tx.rows(table).put(tuples));
    }

    final void putAll(UserTable table, String... tuples) {
        assertThat(put(table, tuples(tuples))).isEmpty();
    }

    final List<List<Value>> rows(UserTable table) {
        return rows(table, pattern("_".repeat(table.kind().columns().size())));
    }

    final List<List<Value>> rows(UserTable table, Pattern pattern) {
        return tuplesOf(read(tx -> find(tx.rows(table), pattern)));
    }

    static List<Spaces.Row> find(UserRows rows, Pattern pattern) {
        return rows.find(pattern.shape(), List.of(new Seek<>(pattern.key(), Seek.START, ALL.rows())), ALL.bytes())
                .get(0)
                .rows();
    }

    static List<UserRows.Found> scan(UserRows rows, Pattern pattern, Bound... bounds) {
        List<UserRows.Found> found = new ArrayList<>();
        rows.scan(pattern, List.of(bounds), found::add);
        return found;
    }

    /** @param spelled a field's number, one of {@code == != <= >=}, and JSON, with spaces between */
    static Bound bound(String spelled) {
        String[] parts = spelled.split(" ", 3);
        Bound.Relation relation =
                switch (parts[1]) {
                    case "==" -> Bound.Relation.EQUAL;
                    case "!=" -> Bound.Relation.NOT_EQUAL;
                    case "<=" -> Bound.Relation.AT_MOST;
                    default -> Bound.Relation.AT_LEAST;
                };
        return new Bound(Integer.parseInt(parts[0]), relation, Json.parse(parts[2]));
    }

    final List<List<Value>> take(UserTable queue, Pattern pattern, Limit limit) {
        return tuplesOf(write(tx -> tx.rows(queue).claim(pattern, limit)).readable());
    }
}
