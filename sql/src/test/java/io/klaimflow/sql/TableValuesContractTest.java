package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.klaimflow.lang.value.Bound;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TimeZone;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** How columns become values, and values columns. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TableValuesContractTest extends TableFixture {
    private static final List<String> STRANGERS = List.of(
            "null",
            "true",
            "0",
            "1",
            "1.5",
            "1e400",
            "-1e-400",
            "9223372036854775808",
            "\"\"",
            "\"1\"",
            "\"x\"",
            "\"NaN\"",
            "\"infinity\"",
            "\"0000-01-01\"",
            "\"2024-02-30\"",
            "\"2024-02-29T25:00:00Z\"",
            "\"2024-02-29T23:30:00.250Z\"",
            "\"2024-02-29 23:30:00\"",
            "\"A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11\"",
            "\"ADA\"",
            "\"dk \"",
            "[]",
            "{}");

    private int tables;

    TableValuesContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private UserTable column(String type) {
        String name = "t" + ++tables;
        define("CREATE TABLE " + name + " (id $serial, v " + type + ")");
        return queue(name, "v");
    }

    private static List<List<Value>> singles(String... json) {
        return tuples(json.length, i -> "[" + json[i] + "]");
    }

    /** Each value comes back as it went in, and any template finds exactly what the language says it matches. */
    private void assertKeeps(String type, String... values) {
        UserTable table = column(type);
        List<List<Value>> all =
                singles(Stream.concat(Stream.of(values), Stream.of("null")).toArray(String[]::new));
        assertThat(put(table, all)).as(type).isEmpty();
        assertThat(rows(table)).as(type).isEqualTo(all);

        List<Pattern> patterns = new ArrayList<>();
        Stream.concat(Stream.of(values), STRANGERS.stream()).forEach(value -> patterns.add(pattern("=", value)));
        Stream.of("s", "n", "i", "b", "l", "o").forEach(rule -> patterns.add(pattern(rule)));
        change(tx -> {
            for (Pattern pattern : patterns) {
                UserRows rows = tx.rows(table);
                List<List<Value>> matches =
                        all.stream().filter(rows.asRead(pattern)::matches).toList();
                assertThat(tuplesOf(find(rows, pattern)))
                        .as("%s %s", type, pattern)
                        .isEqualTo(matches);
                Transaction.Savepoint before = tx.savepoint();
                assertThat(tuplesOf(rows.claim(rows.asRead(pattern), ALL).readable()))
                        .as("%s %s", type, pattern)
                        .isEqualTo(matches);
                before.rollBack();
            }
        });
    }

    private void assertBecomes(String type, String given, String read) {
        UserTable table = column(type);
        assertThat(put(table, singles(given))).as(type).isEmpty();
        assertThat(rows(table)).as(type).isEqualTo(singles(read));
    }

    private void assertRefuses(String type, String cause, String... values) {
        assertThat(put(column(type), singles(values)).values())
                .as(type)
                .hasSize(values.length)
                .allSatisfy(refusal -> assertThat(refusal).contains(cause));
    }

    @Test
    void commonTypesKeepTheirValues() {
        assertKeeps("integer", "1", "-2147483648");
        assertKeeps("bigint", "1234567890123456788", "1234567890123456789", "-9223372036854775808");
        assertKeeps("numeric", "0.10", "1", "19.99", "1e30");
        assertKeeps("double precision", "0.1", "0.30000000000000004", "1e300", "1", "1234567890123456800");
        assertKeeps("boolean", "true", "false");
        assertKeeps(
                "text",
                "\"00123\"",
                "\"1\"",
                "\"ada\"",
                "\"\"",
                "\"null\"",
                "\"\\\\x00\"",
                "\"a\\t\\n\\\"'é😀\"",
                "\"[1]\"");
        assertKeeps("varchar(3)", "\"abc\"");
        assertKeeps("char(3)", "\"dk\"");
        assertKeeps("uuid", "\"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11\"");
        assertKeeps("date", "\"2024-02-29\"", "\"infinity\"");
        assertKeeps("time", "\"23:30:00\"");
        assertKeeps("timestamp", "\"2024-02-29T23:30:00\"", "\"2024-02-29T23:30:00.123456\"");
        assertKeeps("timestamptz", "\"2024-02-29T23:30:00.25Z\"");
        assertKeeps(onSqlite() ? "blob" : "bytea", "\"\\\\x00ff\"");
        for (String json : List.of("json", "jsonb")) {
            assertKeeps(
                    json, "{\"a\": [1e400, 0.10, null], \"b\": \"\\\"\"}", "[]", "\"x\"", "\"1\"", "1", "1.5", "true");
        }
    }

    @Test
    void eachDatabasesOwnTypesKeepTheirValues() {
        if (onSqlite()) {
            assertKeeps("", "1", "\"1\"", "1.5");
            assertKeeps("text COLLATE NOCASE", "\"ada\"", "\"Ada\"");
            assertKeeps("integer", "1.5", "\"x\"");
            return;
        }
        define(
                "CREATE TYPE \"Mood\" AS ENUM ('sad', 'x')",
                "CREATE DOMAIN positive AS integer CHECK (VALUE > 0)",
                "CREATE DOMAIN small AS positive CHECK (VALUE < 9)",
                "CREATE TYPE pair AS (a integer, b text)");
        assertKeeps("\"Mood\"", "\"sad\"", "\"x\"");
        assertKeeps("small", "1", "8");
        assertKeeps("pair", "{\"a\": 1, \"b\": \"x\"}", "{\"a\": null, \"b\": null}");
        assertKeeps("numeric", "1e400", "0.1234567890123456789012345678901234", "\"NaN\"");
        assertKeeps("real", "0.1");
        assertKeeps("money", "1.5");
        assertKeeps("text[]", "[\"a,\", null]", "[]");
        assertKeeps("interval", "\"P1DT2H\"");
        assertKeeps("inet", "\"192.0.2.1\"");
        assertRefuses("\"Mood\"", "enum", "\"glad\"");
        assertRefuses("small", "check", "0", "9");
        assertRefuses("integer", "integer", "1.5", "\"x\"", "2147483648", "true", "[1]");
        assertRefuses("varchar(3)", "too long", "\"abcd\"");
        assertRefuses("char(3)", "too long", "\"abcd\"");
        assertRefuses("timestamptz", "ISO 8601", "\"now\"", "\"01/02/03\"", "1700000000000");
        assertBecomes("timestamp", "\"2024-01-01T02:00:00+02:00\"", "\"2024-01-01T00:00:00\"");
        assertBecomes("timestamptz", "\"2024-01-01T02:00:00+02:00\"", "\"2024-01-01T00:00:00Z\"");
    }

    @Test
    void aColumnConvertsAsItIsDeclared() {
        assertBecomes("text", "1e30", "\"1000000000000000000000000000000\"");
        assertBecomes("text", "true", "\"true\"");
        assertBecomes("integer", "\"12\"", "12");
        assertBecomes("numeric(10, 2)", "3.335000000000000000000000001", "3.34");
        assertBecomes("double precision", "0.33333333333333333333333333", "0.3333333333333333");
    }

    @Test
    void sqliteDropsNoDigitsQuietly() {
        assumeTrue(onSqlite());
        for (String type : List.of("numeric", "integer", "json", "")) {
            assertRefuses(type, "exactly", "12345678901234567890123", "1e400", "0.1234567890123456789");
        }
        assertRefuses("numeric", "exactly", "\"12345678901234567890123\"");
        assertRefuses("real", "exactly", "1e400", "1e-400");
    }

    @Test
    void anyDoubleThatIsAcceptedComesBack() {
        Random random = new Random(1);
        List<List<Value>> numbers = tuples(
                4000,
                i -> "["
                        + new BigDecimal((random.nextDouble() - 0.5) * Math.pow(10, random.nextInt(60) - 30))
                                .round(new MathContext(1 + i % 17))
                        + "]");
        UserTable table = column("numeric");

        Set<Integer> refused = put(table, numbers).keySet();

        assertThat(refused).allMatch(i -> 1 + i % 17 > 15);
        assertThat(rows(table))
                .containsExactlyElementsOf(IntStream.range(0, numbers.size())
                        .filter(i -> !refused.contains(i))
                        .mapToObj(numbers::get)
                        .toList());
    }

    @Test
    void theJvmsTimeZoneChangesNothing() {
        define(
                "CREATE TABLE times (id $serial, at timestamptz, wall timestamp, day date, made timestamp DEFAULT CURRENT_TIMESTAMP)");
        UserTable times = table("times", "at, wall, day");
        // In Auckland the clocks skipped this hour.
        List<List<Value>> tuple = tuples("[\"2024-09-28T14:30:00Z\", \"2024-09-29T02:30:00\", \"2024-09-29\"]");
        TimeZone usual = TimeZone.getDefault();
        Instant start = Instant.now();
        try {
            for (String zone : List.of("Pacific/Auckland", "America/St_Johns")) {
                TimeZone.setDefault(TimeZone.getTimeZone(zone));
                try (Store there = database.open()) {
                    there.write(tx -> tx.rows(times).put(tuple));
                    assertThat(tuplesOf(there.read(tx -> find(tx.rows(times), pattern("___")))))
                            .containsOnly(tuple.get(0));
                }
            }
        } finally {
            TimeZone.setDefault(usual);
        }

        assertThat(rows(table("times", "made"))).hasSize(2).allSatisfy(made -> {
            Instant instant = Instant.parse(((Value.Str) made.get(0)).value() + "Z");
            assertThat(instant).isBetween(start.minusSeconds(1), Instant.now());
            assertThat(rows(table("times", "made"), new Pattern(shape("="), made)))
                    .isNotEmpty();
        });
    }

    @Test
    void aRowPastALimitIsFoundAndTakenAsUnreadable() {
        UserTable table = column("json");
        define("INSERT INTO t1 (v) VALUES ('" + "[".repeat(300) + "]".repeat(300) + "'), ('\"\\u0000\"'), ('1')");

        List<Spaces.Row> found = read(tx -> find(tx.rows(table), pattern("_")));
        assertThat(found).extracting(row -> row.unreadable() != null).containsExactly(true, true, false);
        Spaces.Rows taken = write(tx -> tx.rows(table).claim(pattern("_"), ALL));

        assertThat(taken.unreadable()).hasSize(2);
        assertThat(tuplesOf(taken.readable())).isEqualTo(singles("1"));
        assertThat(database.column("SELECT id FROM t1")).isEmpty();
    }

    @Test
    void nullGoesIntoAJsonColumnThatRefusesNullAsJsonsOwn() {
        define("CREATE TABLE t (id integer PRIMARY KEY, must jsonb NOT NULL, may jsonb)");
        UserTable table = table("t", "key id, must, may");

        putAll(table, "[1, null, null]", "[2, 5, 5]", "[2, null, null]");

        assertThat(rows(table)).isEqualTo(tuples("[1, null, null]", "[2, null, null]"));
        assertThat(database.column("SELECT id FROM t WHERE may IS NULL")).hasSize(2);
    }

    @Test
    void anInstantIsFoundByAnySpelling() {
        assumeFalse(onSqlite(), "SQLite keeps times as strings");
        define(
                "CREATE TABLE t (at timestamptz PRIMARY KEY)",
                "INSERT INTO t VALUES ('2024-02-29 23:30:00.25Z')",
                "CREATE VIEW v AS SELECT * FROM t");

        for (UserTable table : List.of(table("t", "at"), table("v", "at"))) {
            Pattern other = pattern("=", "\"2024-03-01T00:30:00.250+01:00\"");
            assertThat(rows(table, other)).isEqualTo(tuples("[\"2024-02-29T23:30:00.25Z\"]"));
            List<UserRows.Found> scanned = read(tx -> scan(tx.rows(table), other));
            assertThat(scanned).hasSize(1);
            assertThat(rows(table, pattern("=", "\"2024-02-29T23:30:00.25+01:00\"")))
                    .isEmpty();
        }
    }

    @Test
    void aBoundKeepsEverySpellingOfTheInstantsWithinIt() {
        define("CREATE TABLE t (id $serial, at timestamptz, spelled text)");
        UserTable table = table("t", "at, spelled");
        for (String time :
                List.of("2024-02-29T12:00:00.5Z", "2024-02-28T18:00:00.5-18:00", "2024-03-01T06:00:00.5+18:00")) {
            putAll(
                    table,
                    "[\""
                            + time.replace("-18:00", "-15:00")
                                    .replace("T18", "T21")
                                    .replace("+18", "+15")
                                    .replace("T06", "T03")
                            + "\", \"" + time + "\"]");
        }

        for (int field = 0; field < 2; field++) {
            Bound[] around = {
                bound(field + " >= \"2024-02-29T17:00:00+05:00\""), bound(field + " <= \"2024-02-29T07:00:01-05:00\"")
            };
            List<UserRows.Found> found = read(tx -> scan(tx.rows(table), pattern("__"), around));
            assertThat(found).hasSize(3);
        }
    }
}
