package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.UserRows;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Deletes that the table may refuse. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TableDeletesContractTest extends TableFixture {
    private static final UserTable T = table("t", "id, parent");

    TableDeletesContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private void chain(String options) {
        define(
                "CREATE TABLE t (id integer PRIMARY KEY, parent integer REFERENCES t " + options + ")",
                "INSERT INTO t VALUES (1, NULL), (2, 1), (3, 2), (4, NULL)");
    }

    private static List<Long> ids(UserRows rows) {
        return scan(rows, pattern("__")).stream().map(rows::id).toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "DEFERRABLE INITIALLY DEFERRED"})
    void aForeignKeyRefusesAllOrNone(String options) {
        chain(options);

        change(tx -> {
            UserRows rows = tx.rows(T);
            List<Long> ids = ids(rows);
            assertThat(rows.tryRemove(List.of(ids.get(3), ids.get(0))).orElseThrow())
                    .startsWith("the table t refused")
                    .containsIgnoringCase("foreign key");
            assertThat(ids(rows)).hasSize(4);
            assertThat(rows.tryRemove(ids.subList(1, 3))).isEmpty();
        });
        assertThat(rows(T)).isEqualTo(tuples("[1, null]", "[4, null]"));

        define("INSERT INTO t VALUES (5, 4)");
        assertThatThrownBy(() -> change(tx -> {
                    UserRows rows = tx.rows(T);
                    rows.scan(pattern("__"), List.of(), row -> rows.removeAllOrAbort(List.of(rows.id(row))));
                    throw new IllegalStateException("rolled back");
                }))
                .hasMessage("rolled back");
        assertThat(rows(T)).hasSize(3);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ON DELETE CASCADE", "ON DELETE SET NULL DEFERRABLE INITIALLY DEFERRED"})
    void whatAnEarlierDeleteDidIsNoError(String options) {
        chain(options);

        change(tx -> {
            UserRows rows = tx.rows(T);
            List<Long> ids = ids(rows);
            assertThat(rows.tryRemove(ids.subList(0, 1))).isEmpty();
            assertThat(rows.removeAllOrAbort(ids.subList(1, 3))).isTrue();
        });

        assertThat(rows(T)).isEqualTo(tuples("[4, null]"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTriggerMayRefuseOrKeepARow(boolean silently) {
        define("CREATE TABLE t (id integer, parent integer)", "INSERT INTO t VALUES (1, 1), (1, 1), (2, 2)");
        if (onSqlite()) {
            define("CREATE TRIGGER keep BEFORE DELETE ON t WHEN OLD.id = 2 BEGIN SELECT RAISE("
                    + (silently ? "IGNORE" : "FAIL, 'not that one'") + "); END");
        } else {
            define(
                    "CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                            + (silently ? "RETURN NULL" : "RAISE 'not that one'") + "; END $$",
                    "CREATE TRIGGER keep BEFORE DELETE ON t FOR EACH ROW WHEN (OLD.id = 2) EXECUTE FUNCTION keep()");
        }

        change(tx -> {
            UserRows rows = tx.rows(T);
            List<Long> ids = ids(rows);
            assertThat(rows.tryRemove(ids).orElseThrow()).contains(silently ? "keeps it" : "not that one");
            assertThat(rows.tryRemove(ids.subList(0, 1))).isEmpty();
        });

        assertThat(rows(T)).isEqualTo(tuples("[1, 1]", "[2, 2]"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"PRIMARY KEY", ""})
    void aRowThatAnotherWriterChangedIsNotDeletedUnseen(String key) {
        assumeFalse(onSqlite(), "SQLite has one writer");
        define("CREATE TABLE t (id integer " + key + ", parent integer)", "INSERT INTO t VALUES (1, 1)");

        assertThatThrownBy(() -> change(tx -> {
                    UserRows rows = tx.rows(T);
                    List<Long> ids = ids(rows);
                    database.execute("UPDATE t SET parent = 2");
                    rows.removeAllOrAbort(ids);
                }))
                .isInstanceOf(StoreException.Outage.class);
    }

    @Test
    void aKeyOfSeveralColumnsFindsItsRows() {
        define(
                "CREATE TABLE t (id text NOT NULL, parent integer NOT NULL, PRIMARY KEY (parent, id))",
                "INSERT INTO t VALUES ('a', 1), ('b', 2), ('a', 2), ('b', 1)");

        change(tx -> {
            UserRows rows = tx.rows(T);
            assertThat(rows.tryRemove(ids(rows).subList(1, 3))).isEmpty();
        });

        assertThat(rows(T)).isEqualTo(tuples("[\"a\", 1]", "[\"b\", 2]"));
    }
}
