package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Inserts, upserts and refusals. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TableWritesContractTest extends TableFixture {
    TableWritesContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    /** Makes the table t refuse a row whose n is 13. */
    private void refuseByTrigger(String sqliteAction) {
        if (onSqlite()) {
            define("CREATE TRIGGER picky AFTER INSERT ON t WHEN NEW.n = 13 BEGIN SELECT RAISE(" + sqliteAction
                    + ", 'unlucky'); END");
        } else {
            define(
                    "CREATE FUNCTION picky() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'unlucky' USING ERRCODE = 'ZZ013'; END$$",
                    "CREATE CONSTRAINT TRIGGER picky AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW WHEN (NEW.n = 13) EXECUTE FUNCTION picky()");
        }
    }

    @Test
    void theDatabaseFillsInWhatIsNotListed() {
        define(
                "CREATE TABLE t (id $serial, n integer, state text NOT NULL DEFAULT 'new', twice integer GENERATED ALWAYS AS (n * 2) STORED)");

        putAll(table("t", "n"), "[5]");
        putAll(table("t", "id, n, twice"), "[null, 6, null]", "[70, 7, \"ignored\"]");

        assertThat(rows(table("t", "id, n, state, twice")))
                .isEqualTo(tuples("[1, 5, \"new\", 10]", "[2, 6, \"new\", 12]", "[70, 7, \"new\", 14]"));
    }

    @Test
    void anUpsertTouchesOnlyTheListedColumns() {
        define("CREATE TABLE t (id $serial, name text NOT NULL, price numeric)");
        putAll(table("t", "name, price"), "[\"pen\", 1]");

        Map<Integer, String> refused = put(table("t", "key id, price"), tuples("[1, 2.5]", "[2, 9]"));

        assertThat(refused).containsOnlyKeys(1);
        assertThat(refused.get(1)).contains("the table t refused", "name");
        assertThat(rows(table("t", "id, name, price"))).isEqualTo(tuples("[1, \"pen\", 2.5]"));
    }

    @Test
    void upsertsOfOneKeyApplyInOrder() {
        define("CREATE TABLE t (id $serial, a text, b integer, n integer CHECK (n > 0), UNIQUE (b, a))");

        Map<Integer, String> refused = put(
                table("t", "id, key a, key b, n"),
                tuples(
                        "[null, \"x\", 1, 1]",
                        "[null, \"x\", 1, 2]",
                        "[null, \"x\", 1, 0]",
                        "[null, \"y\", 1, 3]",
                        "[null, null, 1, 4]",
                        "[1]"));
        putAll(table("t", "key a, key b"), "[\"x\", 1]", "[\"z\", 1]", "[\"z\", 1]");

        assertThat(refused).containsOnlyKeys(2, 4, 5);
        assertThat(refused.get(4)).contains("the key a is null");
        assertThat(rows(table("t", "a, n"))).isEqualTo(tuples("[\"x\", 2]", "[\"y\", 3]", "[\"z\", null]"));
    }

    @Test
    void anUpsertFindsATimestampThatPlainSqlWrote() {
        define(
                "CREATE TABLE t (at timestamp PRIMARY KEY" + (onSqlite() ? "" : " DEFERRABLE") + ", n integer)",
                "INSERT INTO t VALUES ('2024-01-01 10:00:00', 1)");

        putAll(table("t", "key at, n"), "[\"2024-01-01T10:00:00\", 2]", "[\"2024-01-02T10:00:00\", 3]");

        assertThat(rows(table("t", "n"))).isEqualTo(tuples("[2]", "[3]"));
    }

    @Test
    void upsertsThatRaceRefuseNothing() throws Exception {
        define("CREATE TABLE t (id integer PRIMARY KEY, n integer)");
        UserTable table = table("t", "key id, n");

        assertThat(together(4, () -> put(table, tuples(300, i -> "[" + i + ", 1]"))))
                .allMatch(Map::isEmpty);

        assertThat(rows(table)).hasSize(300);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "CHECK (n <> 13)",
                "REFERENCES lucky",
                "REFERENCES lucky (n) DEFERRABLE INITIALLY DEFERRED",
                "trigger"
            })
    void oneBadRowInAThousandIsRefusedAlone(String rule) {
        define(
                "CREATE TABLE lucky (n integer PRIMARY KEY)",
                "INSERT INTO lucky VALUES (7)",
                "CREATE TABLE t (id integer PRIMARY KEY, n integer " + rule.replace("trigger", "") + ")");
        if (rule.equals("trigger")) {
            refuseByTrigger("FAIL");
        }
        List<List<Value>> tuples = tuples(1000, i -> "[" + i + ", " + (i == 617 ? 13 : 7) + "]");

        for (UserTable table : List.of(table("t", "id, n"), table("t", "key id, n"))) {
            change(tx -> {
                tx.spaces().add(MAIN, tuples("[\"before\"]"));
                assertThat(tx.rows(table).put(tuples)).containsOnlyKeys(617);
                tx.spaces().add(MAIN, tuples("[\"after\"]"));
            });
            assertThat(rows(table)).hasSize(999).doesNotContain(tuples.get(617));
        }
        assertThat(contents(MAIN)).hasSize(4);
    }

    @Test
    void aDeferredKeyIsCheckedAtEachRowFromBothEnds() {
        define(
                "CREATE TABLE t (id integer PRIMARY KEY, code text UNIQUE, boss text REFERENCES t (code) DEFERRABLE INITIALLY DEFERRED)");

        Map<Integer, String> refused = put(
                table("t", "key id, code, boss"),
                tuples(
                        "[1, \"a\", \"b\"]",
                        "[2, \"b\", null]",
                        "[3, \"c\", \"b\"]",
                        "[2, \"renamed\", null]",
                        "[3, \"c\", \"nobody\"]",
                        "[4, \"d\", \"d\"]"));

        assertThat(refused).containsOnlyKeys(0, 3, 4);
        assertThat(rows(table("t", "code, boss")))
                .isEqualTo(tuples("[\"b\", null]", "[\"c\", \"b\"]", "[\"d\", \"d\"]"));
    }

    @Test
    void ofEqualRowsInAUniqueColumnTheFirstStays() {
        define("CREATE TABLE t (id $serial, n integer UNIQUE "
                + (onSqlite() ? "ON CONFLICT ROLLBACK" : "INITIALLY DEFERRED") + ", tag integer)");

        assertThat(put(table("t", "n, tag"), tuples(60, i -> "[" + i % 2 + ", " + i + "]")))
                .hasSize(58);

        assertThat(rows(table("t", "n, tag"))).isEqualTo(tuples("[0, 0]", "[1, 1]"));
    }

    @Test
    void aFunctionThatFailsInACheckRefusesItsRowBriefly() {
        define("CREATE TABLE t (v text CHECK (" + (onSqlite() ? "json_type(v) <> 'null'" : "v::integer > 0") + "))");

        Map<Integer, String> refused =
                put(table("t", "v"), tuples("[\"1\"]", "[\"" + "😀".repeat(5000) + "\"]", "[\"2\"]"));

        assertThat(refused).containsOnlyKeys(1);
        assertThat(refused.get(1)).hasSizeLessThan(700);
        assertThat(rows(table("t", "v"))).isEqualTo(tuples("[\"1\"]", "[\"2\"]"));
    }

    @Test
    void aTriggerThatEndsTheTransactionStopsTheWorkAndCommitsNothing() {
        assumeTrue(onSqlite(), "only SQLite's triggers can");
        define("CREATE TABLE t (n integer)");
        refuseByTrigger("ROLLBACK");

        assertThatThrownBy(() -> put(table("t", "n"), tuples("[1]", "[13]", "[2]")))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContainingAll("unlucky", "RAISE(ABORT)");

        assertThat(rows(table("t", "n"))).isEmpty();
    }

    @Test
    void aPolicyRefusesARowButAMissingRightStopsTheWork() {
        assumeFalse(onSqlite(), "SQLite has no roles");
        String schema = database.column("SELECT current_schema()").get(0);
        define(
                "CREATE ROLE clerk LOGIN",
                "GRANT USAGE ON SCHEMA " + schema + " TO clerk",
                "GRANT SELECT ON klaim_store TO clerk",
                "CREATE TABLE closed (n integer)",
                "CREATE TABLE t (id $serial, n integer)",
                "GRANT INSERT ON t TO clerk",
                "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
                "CREATE POLICY lucky ON t WITH CHECK (n <> 13)");

        try (Store clerk =
                new SqlDriver().open(database.url().replace("//postgres@", "//clerk@"), Driver.Access.LOOK)) {
            Map<Integer, String> refused =
                    clerk.write(tx -> tx.rows(table("t", "n")).put(tuples("[1]", "[13]")));
            assertThat(refused).containsOnlyKeys(1);
            assertThatThrownBy(() ->
                            clerk.write(tx -> tx.rows(table("closed", "n")).put(tuples("[1]"))))
                    .isInstanceOf(StoreException.Setup.class)
                    .hasMessageContaining("permission denied");
        }
    }

    @Test
    void aSavepointUndoesPutsAndTakes() {
        define("CREATE TABLE t (id $serial, n integer CHECK (n > 0))");
        UserTable queue = queue("t", "n");
        putAll(queue, "[1]");

        change(tx -> {
            Transaction.Savepoint before = tx.savepoint();
            tx.rows(queue).claim(pattern("_"), ALL);
            assertThat(tx.rows(queue).put(tuples("[2]", "[0]"))).containsOnlyKeys(1);
            before.rollBack();
            assertThat(tx.rows(queue).put(tuples("[3]"))).isEmpty();
        });

        assertThat(rows(queue)).isEqualTo(tuples("[1]", "[3]"));
    }

    @Test
    void anEarlierWritesErrorIsNotBlamedOnARow() {
        define(
                "CREATE TABLE t (n integer)",
                onSqlite()
                        ? "CREATE TRIGGER never BEFORE INSERT ON space_main BEGIN SELECT RAISE(ABORT, 'never'); END"
                        : "ALTER TABLE space_main ADD CONSTRAINT never CHECK (false)");

        assertThatThrownBy(() -> change(tx -> {
                    UserRows rows = tx.rows(table("t", "n"));
                    tx.spaces().add(MAIN, tuples("[1]"));
                    rows.putAllOrAbort(tuples("[1]"));
                    throw new AssertionError("the transaction went on");
                }))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("never");
    }
}
