package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.runtime.store.UserRows.Found;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Streaming the rows of tables and views, and finding them again. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TableScansContractTest extends TableFixture {
    TableScansContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private List<String> positions(UserTable table) {
        return read(tx -> scan(tx.rows(table), pattern("__"))).stream()
                .map(Found::position)
                .toList();
    }

    /** With an empty tuple for a row that has gone. */
    private List<List<Value>> at(UserTable table, List<String> positions, long maxBytes) {
        return read(tx -> tx.rows(table).at(positions, maxBytes)).stream()
                .map(row -> row == null ? List.<Value>of() : row.tuple())
                .toList();
    }

    @Test
    void aVisitorMayUseTheTransactionAndStop() {
        define("CREATE TABLE t (id integer PRIMARY KEY, note text)");
        UserTable table = table("t", "id, note");
        List<List<Value>> tuples = tuples(60, i -> "[" + i + ", \"" + "é\\n".repeat(i % 20 == 9 ? 30_000 : i) + "\"]");
        assertThat(put(table, tuples)).isEmpty();
        Function<Transaction, List<List<Value>>> firstFifty = tx -> {
            List<List<Value>> seen = new ArrayList<>();
            tx.rows(table).scan(pattern("__"), List.of(), row -> {
                if (seen.size() % 7 == 0) {
                    tx.keepAlive();
                    assertThat(scan(tx.rows(table), pattern("=_", "3"))).hasSize(1);
                    assertThat(find(tx.rows(table), pattern("=_", "4"))).hasSize(1);
                }
                return seen.add(row.tuple()) && seen.size() < 50;
            });
            return seen;
        };

        assertThat(read(firstFifty)).isEqualTo(tuples.subList(0, 50));
        assertThat(write(firstFifty)).isEqualTo(tuples.subList(0, 50));
        assertThatThrownBy(() -> read(tx -> {
                    tx.rows(table)
                            .scan(pattern("__"), List.of(), row -> row.tuple().get(2) != null);
                    return true;
                }))
                .isInstanceOf(IndexOutOfBoundsException.class);
        change(tx -> tx.rows(table).scan(pattern("__"), List.of(bound("0 <= 1")), row -> {
            tx.spaces().add(MAIN, List.of(row.tuple()));
            return true;
        }));
        assertThat(contents(MAIN)).isEqualTo(tuples.subList(0, 2));
        assertThat(read((Transaction tx) -> scan(tx.rows(table), pattern("_")))).isEmpty();
    }

    @Test
    void anUnreadableRowIsShown() {
        define(
                "CREATE TABLE t (id integer PRIMARY KEY, doc json)",
                "INSERT INTO t VALUES (1, '" + "[".repeat(300) + "]".repeat(300) + "')",
                "CREATE VIEW v AS SELECT * FROM t");

        for (UserTable table : List.of(table("t", "id, doc"), table("v", "id, doc"))) {
            List<String> positions = positions(table);
            assertThat(read((Transaction tx) -> tx.rows(table).at(positions, 0)))
                    .singleElement()
                    .matches(row -> row.unreadable() != null);
        }
    }

    @Test
    void aPositionFindsItsRowAsItIsNow() {
        define(
                "CREATE TABLE t (name text, part real, n integer, PRIMARY KEY (name, part))",
                "INSERT INTO t VALUES ('a,\"\\', 0.1, 1), ('b', 2, 2), ('c', 3, 3)",
                "CREATE TABLE log (name text, n integer)",
                "INSERT INTO log VALUES ('x', 1), ('x', 1), ('y', 2)",
                "CREATE VIEW v AS SELECT * FROM t");
        List<UserTable> keyed = List.of(table("t", "n, name"), table("v", "n, key name"));
        List<List<String>> positions = keyed.stream().map(this::positions).toList();
        List<String> ofLog = positions(table("log", "name, n"));
        define("UPDATE t SET n = 9 WHERE n = 3", "DELETE FROM t WHERE n = 2", "DELETE FROM log WHERE n = 2");

        for (int i = 0; i < keyed.size(); i++) {
            List<String> backwards = new ArrayList<>(positions.get(i));
            Collections.reverse(backwards);
            List<List<Value>> now = tuples("[9, \"c\"]", "[1, \"a,\\\"\\\\\"]");
            assertThat(at(keyed.get(i), backwards, 1000)).containsExactly(now.get(0), List.of(), now.get(1));
            assertThat(at(keyed.get(i), backwards, 0)).containsExactly(now.get(0));
        }
        assertThat(at(table("log", "name, n"), ofLog, 1000)).map(List::size).containsExactly(2, 2, 0);
        change(tx -> {
            for (UserTable table : List.of(keyed.get(0), keyed.get(1), table("log", "name, n"))) {
                UserRows rows = tx.rows(table);
                List<Long> ids =
                        find(rows, pattern("__")).stream().map(Spaces.Row::id).toList();
                List<Found> found = scan(rows, pattern("__"));
                assertThat(found).map(rows::id).isEqualTo(ids).doesNotHaveDuplicates();
                assertThat(rows.at(found.stream().map(Found::position).toList(), 1000))
                        .isEqualTo(found);
            }
        });
    }

    @Test
    void onlyALookUpByPositionLocks() {
        assumeFalse(onSqlite(), "SQLite has one writer");
        define("CREATE TABLE t (id integer PRIMARY KEY, n integer)", "INSERT INTO t VALUES (1, 1), (2, 2)");

        change(tx -> {
            UserRows rows = tx.rows(table("t", "id, n"));
            rows.lockWhatIsFound();
            rows.at(List.of(scan(rows, pattern("__")).get(0).position()), 0);
            assertThat(database.column("SELECT id FROM t FOR UPDATE SKIP LOCKED"))
                    .containsExactly("2");
        });
    }

    @Test
    void aViewPagesThroughDuplicatesAndNulls() {
        define(
                "CREATE TABLE t (a integer, b json)",
                "INSERT INTO t VALUES (2, '\"x\"'), (NULL, '\"y\"'), (1, NULL), (10, '\"x\"'), (1, '\"y\"'), (NULL, NULL), (1, '\"x\"')",
                "CREATE " + (onSqlite() ? "" : "MATERIALIZED ")
                        + "VIEW v AS SELECT * FROM t UNION ALL SELECT * FROM t UNION ALL SELECT * FROM t");

        for (UserTable view : List.of(table("v", "a, b"), table("v", "key a, b"))) {
            List<List<Value>> all = rows(view);
            assertThat(all).hasSize(21);
            assertThat(all.stream()
                            .map(tuple -> tuple.subList(0, 1))
                            .distinct()
                            .filter(key -> key.get(0) instanceof Value.Num))
                    .containsExactlyElementsOf(tuples("[1]", "[2]", "[10]"));
            assertThat(at(view, positions(view), Long.MAX_VALUE)).isEqualTo(all);
            change(tx -> {
                UserRows rows = tx.rows(view);
                rows.lockWhatIsFound();
                List<Spaces.Row> paged = new ArrayList<>();
                Page<Spaces.Row> page = new Page<>(List.of(), Seek.START, true);
                while (page.more()) {
                    page = rows.find(shape("__"), List.of(new Seek<>(List.of(), page.lastId(), 2)), 1000)
                            .get(0);
                    paged.addAll(page.rows());
                }
                assertThat(tuplesOf(paged)).isEqualTo(all);
                assertThat(paged).map(Spaces.Row::id).doesNotHaveDuplicates();
            });
        }
    }

    @Test
    void aViewsRowIsNotMistakenForAnotherWithItsKey() {
        define(
                "CREATE TABLE t (a integer, b integer)",
                "INSERT INTO t VALUES (1, 1), (1, 2)",
                "CREATE VIEW v AS SELECT * FROM t");
        List<String> positions = positions(table("v", "key a, b"));
        define("DELETE FROM t WHERE b = 1");

        assertThat(at(table("v", "key a, b"), positions, 1000))
                .containsExactly(List.of(), tuples("[1, 2]").get(0));
    }

    @Test
    void aViewIsOnlyRead() {
        define("CREATE TABLE t (a integer)", "CREATE VIEW v AS SELECT * FROM t");

        assertThat(read((Transaction tx) -> tx.rows(table("v", "a")).traits().isView()))
                .isTrue();
        assertThat(read((Transaction tx) -> tx.rows(table("t", "a")).traits().isView()))
                .isFalse();
        assertThatThrownBy(() -> put(table("v", "a"), tuples("[1]")))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("can only be read");
    }
}
