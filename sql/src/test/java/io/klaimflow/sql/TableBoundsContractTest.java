package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import io.klaimflow.runtime.store.UserRows;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A scan with bounds leaves out no row for which the language finds them true, or fails. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TableBoundsContractTest extends TableFixture {
    private static final int ROWS = 90;
    private static final int ROUNDS = Integer.getInteger("bounds.rounds", 80);

    private static final String INTEGERS = "0|1|-1|7|2024|9007199254740993|9223372036854775807|-9223372036854775807";
    private static final String FLOATS = "0|0.1|0.3|-0.1|1.5|7|1e23|9007199254740992|1152921504606846976|1e-30";
    private static final String NO_NUMBERS = "|'NaN'|'Infinity'|'-Infinity'";
    private static final String TEXTS = "''|'a'|'a '|'A'|'B'|'b'|'10'|'9'|'2024'|'é'|'\uFFFD'|'😀'|'it''s'|'Z'|'\\x00'";
    private static final String TIMES = "'2024-02-29'|'2024-02-29 00:00:00'|'2024-02-29 09:30:00'|'2024-02-29T09:30:00'"
            + "|'2024-02-29 09:30:00.25'|'2024-02-29T12:00:00'|'2024-02-29 23:59:59'|'2024-02-29 9:30'|'2024-03-01 00:00:00'"
            + "|'2023-12-31T23:59:59.999'|'0001-01-01'|'9999-12-31 23:59:59'";
    private static final String FAR_TIMES = "|'infinity'|'-infinity'|'12000-01-01'|'2024-02-28 BC'";
    private static final String ANYTHING =
            String.join("|", INTEGERS, FLOATS, TEXTS, "9e999|-9e999|x'00'|x''|x'ff'|'null'|'[1]'|'\"b\"'");

    private static final List<Value> OTHERS = Json.parseRow("""
            [null, true, [1], 0, 1e400, -1e400, 1e-400, 9223372036854775808, "", "2024", "2025", "2024-02", "2024-02-30", "1e3", " 7",
             "2024-02-29", "2024-02-29 10:00", "2024-02-29T", "2024-02-29T09:30:00Z", "2024-02-29T09:30:00.1", "2024-02-29T25",
             "2024-02-29_", "Infinity", "j", "\\\\x01"]""");

    /** @param values in SQL, with bars between */
    private record Column(String type, String values) {}

    TableBoundsContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private List<Column> columns() {
        if (onSqlite()) {
            return List.of(
                    new Column("INTEGER", ANYTHING),
                    new Column("REAL", ANYTHING),
                    new Column("NUMERIC NOT NULL", ANYTHING),
                    new Column("TEXT", ANYTHING),
                    new Column("", ANYTHING),
                    new Column("BLOB", ANYTHING),
                    new Column("BOOLEAN", ANYTHING),
                    new Column("JSON", ANYTHING),
                    new Column("DATE", TIMES + "|2024|'2024-02-29 10'|'2024-02-29 24:00'|'soon'|x'00'"),
                    new Column("TIMESTAMP", TIMES),
                    new Column("DATETIME TEXT", TIMES + "|2024"));
        }
        return List.of(
                new Column("bigint", INTEGERS),
                new Column("smallint NOT NULL", "0|1|-1|7"),
                new Column("numeric", INTEGERS + "|0.10|1.50|1e-30" + NO_NUMBERS),
                new Column("real", FLOATS + NO_NUMBERS),
                new Column("double precision", FLOATS + NO_NUMBERS),
                new Column("text", TEXTS),
                new Column("varchar(9) COLLATE \"POSIX\"", TEXTS),
                new Column("char(6)", TEXTS),
                new Column("mood", "'sad'|'ok'|'happy'"),
                new Column("boolean", "true|false"),
                new Column("jsonb", "'null'|'1'|'\"a\"'|'[1]'"),
                new Column("date", TIMES + FAR_TIMES),
                new Column("timestamp", TIMES + FAR_TIMES),
                new Column("timestamptz", TIMES + FAR_TIMES));
    }

    @Test
    void ofATableAndItsView() {
        if (!onSqlite()) {
            define("CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy')");
        }
        check(columns(), "");
    }

    @Test
    void ofColumnsThatAreDeclaredOtherwise() {
        if (onSqlite()) {
            check(
                    List.of(
                            new Column("INTEGER NOT NULL", INTEGERS),
                            new Column("REAL", FLOATS + "|9e999|-9e999"),
                            new Column("TEXT COLLATE NOCASE", TEXTS),
                            new Column("ANY", ANYTHING)),
                    " STRICT");
        } else {
            define("CREATE COLLATION folded (provider = icu, locale = 'und-u-ks-level2', deterministic = false)");
            check(List.of(new Column("text COLLATE folded", TEXTS), new Column("money", "1|2.5")), "");
        }
    }

    private void check(List<Column> columns, String options) {
        Random random = new Random(columns.size());
        List<String> names =
                IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).toList();
        List<String> statements = new ArrayList<>();
        statements.add(IntStream.range(0, columns.size())
                .mapToObj(i -> names.get(i) + " " + columns.get(i).type())
                .collect(Collectors.joining(", ", "CREATE TABLE t (id integer PRIMARY KEY, ", ")" + options)));
        statements.add(IntStream.range(0, ROWS)
                .mapToObj(id -> columns.stream()
                        .map(column -> any(column, random))
                        .collect(Collectors.joining(", ", "(" + id + ", ", ")")))
                .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", "")));
        names.forEach(name -> statements.add("CREATE INDEX by_" + name + " ON t (" + name + ")"));
        statements.add("CREATE VIEW v AS SELECT * FROM t");
        define(statements.toArray(String[]::new));

        Pattern all = pattern("_".repeat(columns.size() + 1));
        for (String name : List.of("t", "v")) {
            change(tx -> {
                UserRows rows = tx.rows(table(name, "key id, " + String.join(", ", names)));
                List<List<Value>> tuples = tuplesOf(find(rows, all));
                int narrowed = 0;
                for (int round = 0; round < ROUNDS; round++) {
                    List<Bound> bounds = bounds(tuples, random);
                    List<List<Value>> scanned = scan(rows, all, bounds.toArray(Bound[]::new)).stream()
                            .map(UserRows.Found::tuple)
                            .toList();
                    assertThat(scanned.stream().filter(tuple -> holdsOrFails(bounds, tuple)))
                            .as("%s of %s", bounds, name)
                            .containsExactlyElementsOf(tuples.stream()
                                    .filter(tuple -> holdsOrFails(bounds, tuple))
                                    .toList());
                    narrowed += scanned.size() < ROWS ? 1 : 0;
                }
                assertThat(narrowed).isGreaterThan(ROUNDS / 3);
            });
        }
    }

    private static String any(Column column, Random random) {
        String[] values = (column.values() + (column.type().contains("NOT NULL") ? "" : "|NULL")).split("\\|", -1);
        return values[random.nextInt(values.length)];
    }

    /** Mostly on one column, with its own values and those next to them. */
    private static List<Bound> bounds(List<List<Value>> tuples, Random random) {
        List<Bound> bounds = new ArrayList<>();
        int field = 0;
        for (int i = random.nextInt(3); i >= 0; i--) {
            field = bounds.isEmpty() || random.nextInt(3) == 0
                    ? random.nextInt(tuples.get(0).size())
                    : field;
            Value value = random.nextInt(4) == 0
                    ? OTHERS.get(random.nextInt(OTHERS.size()))
                    : tuples.get(random.nextInt(ROWS)).get(field);
            if (value instanceof Value.Num number && random.nextInt(3) == 0) {
                value = new Value.Num(number.value().add(new BigDecimal(random.nextBoolean() ? "1e-25" : "-1e-25")));
            }
            String relation = List.of("==", "!=", "<=", "<=", ">=", ">=").get(random.nextInt(6));
            bounds.add(bound(field + " " + relation + " " + Json.write(value)));
        }
        return bounds;
    }

    private static boolean holdsOrFails(List<Bound> bounds, List<Value> tuple) {
        for (Bound bound : bounds) {
            Value field = tuple.get(bound.field());
            int order;
            if (bound.relation() == Bound.Relation.EQUAL || bound.relation() == Bound.Relation.NOT_EQUAL) {
                order = field.equals(bound.value()) ? 0 : 1;
            } else if (field instanceof Value.Num left && bound.value() instanceof Value.Num right) {
                order = left.value().compareTo(right.value());
            } else if (field instanceof Value.Str left && bound.value() instanceof Value.Str right) {
                order = Values.CODE_POINT_ORDER.compare(left.value(), right.value());
            } else {
                return true;
            }
            boolean holds =
                    switch (bound.relation()) {
                        case EQUAL -> order == 0;
                        case NOT_EQUAL -> order != 0;
                        case AT_MOST -> order <= 0;
                        case AT_LEAST -> order >= 0;
                    };
            if (!holds) {
                return false;
            }
        }
        return true;
    }
}
