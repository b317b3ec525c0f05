package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Capture;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Triggers that follow a user's table. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class CaptureContractTest extends TableFixture {
    CaptureContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    @Test
    void eachNewOrChangedRowIsCopiedOnce() {
        define(
                "CREATE TABLE t (id $serial, name text" + (onSqlite() ? " COLLATE NOCASE)" : ")"),
                "INSERT INTO t (name) VALUES ('before')");
        store.schema().install(new Capture("t", MAIN, false));
        store.schema().install(new Capture("T", MAIN, false));

        define(
                "INSERT INTO t (name) VALUES ('a'), (NULL)",
                "UPDATE t SET name = name",
                "UPDATE t SET name = 'A' WHERE id = 2",
                "UPDATE t SET name = 'b' WHERE id = 3",
                "DELETE FROM t",
                "BEGIN",
                "INSERT INTO t (name) VALUES ('undone')",
                "ROLLBACK");

        assertThat(contents(MAIN)).isEqualTo(tuples("[2, \"a\"]", "[3, null]", "[2, \"A\"]", "[3, \"b\"]"));
    }

    @Test
    void aTupleIsWhatALookUpGivesWhateverTheWritersSettings() {
        define(
                "CREATE TABLE \"It's $body$\" (id $serial, t text, \"r'?$body$\\\" numeric, x double precision, ok boolean, code char(3), at timestamptz, wall timestamp, doc json, bytes "
                        + (onSqlite() ? "blob)" : "bytea)"));
        String insert = "INSERT INTO \"It's $body$\" VALUES (" + (onSqlite() ? "NULL, json('[1]')" : "DEFAULT, '[1]'")
                + ", 0.10, 0.30000000000000004, true, 'dk', '2024-01-01T10:00:00Z', '2024-01-01 10:00:00', '{\"a\": [1e40]}', "
                + (onSqlite() ? "x'00ff')" : "'\\x00ff')");
        define(insert);
        store.schema().install(new Capture("It's $body$", MAIN, true));

        define(
                onSqlite()
                        ? "SELECT 1"
                        : "SET TimeZone = 'Asia/Tokyo'; SET bytea_output = escape; SET extra_float_digits = 0",
                insert);

        List<List<Value>> expected = tuples(
                2,
                i -> "[" + (i + 1)
                        + ", \"[1]\", 0.1, 0.30000000000000004, true, \"dk\", \"2024-01-01T10:00:00Z\", \"2024-01-01T10:00:00\", {\"a\": [1e40]}, \"\\\\x00ff\"]");
        assertThat(contents(MAIN)).isEqualTo(expected);
        assertThat(rows(table("It's $body$", "id, t, r'?$body$\\, x, ok, code, at, wall, doc, bytes")))
                .isEqualTo(expected);
    }

    @Test
    void aWideTableIsCapturedAndRead() {
        List<String> names = IntStream.range(0, 1100).mapToObj(i -> "c" + i).toList();
        define("CREATE TABLE t (" + String.join(" smallint, ", names) + " smallint)");
        store.schema().install(new Capture("t", MAIN, false));
        UserTable table = table("t", String.join(", ", names));
        String tuple = IntStream.range(0, names.size()).boxed().toList().toString();

        putAll(table, tuple);

        assertThat(contents(MAIN)).isEqualTo(tuples(tuple)).isEqualTo(rows(table));
    }

    @Test
    void renamingAColumnStopsNoWriterAndLosesNoRow() {
        define("CREATE TABLE t (id $serial, name text)");
        store.schema().install(new Capture("t", MAIN, false));

        define("ALTER TABLE t RENAME name TO title", "INSERT INTO t (title) VALUES ('a')");

        assertThat(contents(MAIN)).isEqualTo(tuples(onSqlite() ? "[1, \"a\"]" : "[{\"id\": 1, \"title\": \"a\"}]"));
    }

    @Test
    void aWriterNeedsNoRightOnTheSpace() {
        assumeFalse(onSqlite(), "SQLite has no roles");
        define(
                "CREATE TABLE t (n integer)",
                "CREATE ROLE shop",
                "GRANT INSERT ON t TO shop",
                "GRANT USAGE ON SCHEMA "
                        + database.column("SELECT current_schema()").get(0) + " TO shop");
        store.schema().install(new Capture("t", MAIN, false));
        store.schema().watch(MAIN, "p");

        define("SET ROLE shop", "INSERT INTO t VALUES (1)");

        assertThat(contents(MAIN)).isEqualTo(tuples("[1]"));
    }

    @Test
    void thePrintedScriptNeedsNoStoreAndMakesNone(@TempDir Path directory) throws SQLException {
        Database plain = either(directory.resolve("plain.db"));
        plain.execute("CREATE TABLE t (a integer, b text)");

        Capture.Script script = new SqlDriver().script(plain.url(), new Capture("t", MAIN, false));

        assertThat(script.columns()).containsExactly("a", "b");
        assertThatThrownBy(() -> new SqlDriver().open(plain.url(), Driver.Access.LOOK))
                .isInstanceOf(StoreException.Absent.class);
        try (Connection connection = plain.connector().call();
                Statement statement = connection.createStatement()) {
            statement.executeUpdate(script.text());
        }
        plain.execute("INSERT INTO t VALUES (1, 'x')");
        try (Store later = plain.open()) {
            later.schema().create(MAIN);
            assertThat(tuplesOf(later.read(tx -> find(tx.spaces(), MAIN, pattern("__")))))
                    .isEqualTo(tuples("[1, \"x\"]"));
        }
    }

    @Test
    void aSpaceIsNotCaptured() {
        assertThatThrownBy(() -> store.schema().install(new Capture("space_main", MAIN, false)))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("cannot be captured");
    }

    @Test
    void theNewestTupleHasWhatTheTablesOwnTriggerSet() {
        define("CREATE TABLE t (id $serial, stamp integer)");
        store.schema().install(new Capture("t", MAIN, false));
        if (onSqlite()) {
            define("CREATE TRIGGER touch AFTER INSERT ON t BEGIN UPDATE t SET stamp = 7 WHERE id = NEW.id; END");
        } else {
            define(
                    "CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN NEW.stamp = 7; RETURN NEW; END$$",
                    "CREATE TRIGGER touch BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION touch()");
        }

        define("INSERT INTO t (stamp) VALUES (0)");

        assertThat(contents(MAIN)).containsOnly(tuples("[1, 7]").get(0));
    }
}
