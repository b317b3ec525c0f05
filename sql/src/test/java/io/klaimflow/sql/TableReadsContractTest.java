package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Look-ups and takes. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class TableReadsContractTest extends TableFixture {
    private static final UserTable JOBS = queue("jobs", "id, kind");

    TableReadsContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private void jobs(int count, int kinds) {
        define("CREATE TABLE jobs (id integer PRIMARY KEY, kind text)");
        assertThat(put(JOBS, tuples(count, i -> "[" + (count - 1 - i) + ", \"k" + (count - 1 - i) % kinds + "\"]")))
                .isEmpty();
    }

    /** Reads each key to its end, with all those that are not finished in each call. */
    private List<List<List<Value>>> pageThrough(
            UserTable table, Shape shape, List<List<Value>> keys, int pageRows, long bytes) {
        return read(tx -> {
            UserRows rows = tx.rows(table);
            List<List<List<Value>>> found = new ArrayList<>();
            Map<Integer, Seek<List<Value>>> open = new TreeMap<>();
            for (List<Value> key : keys) {
                open.put(found.size(), new Seek<>(key, Seek.START, pageRows));
                found.add(new ArrayList<>());
            }
            while (!open.isEmpty()) {
                List<Integer> asked = List.copyOf(open.keySet());
                List<Page<Spaces.Row>> pages = rows.find(shape, List.copyOf(open.values()), bytes);
                assertThat(pages.get(0)).matches(first -> !first.rows().isEmpty() || !first.more(), "gets on");
                for (int i = 0; i < pages.size(); i++) {
                    Page<Spaces.Row> page = pages.get(i);
                    int key = asked.get(i);
                    assertThat(page.rows()).hasSizeLessThanOrEqualTo(pageRows);
                    found.get(key).addAll(tuplesOf(page.rows()));
                    open.compute(
                            key,
                            (unused, seek) -> page.more() ? new Seek<>(seek.key(), page.lastId(), pageRows) : null);
                }
            }
            return found;
        });
    }

    @ParameterizedTest
    @CsvSource({"true, 1000000", "false, 1000000", "true, 100", "false, 100"})
    void manyKeysAreLookedUpAtOnceLowestPrimaryKeyFirst(boolean indexed, long bytes) {
        jobs(100, 20);
        define("INSERT INTO jobs VALUES (100, NULL)");
        if (indexed) {
            define("CREATE INDEX by_kind ON jobs (kind)");
        }
        List<List<Value>> keys = new ArrayList<>(tuples(25, i -> "[\"k" + (24 - i) + "\"]"));
        keys.addAll(tuples("[null]", "[7]", "[\"k3\"]"));
        List<List<Value>> all = new ArrayList<>(tuples(100, i -> "[" + i + ", \"k" + i % 20 + "\"]"));
        all.addAll(tuples("[100, null]"));

        assertThat(pageThrough(JOBS, shape("_="), keys, 2, bytes))
                .isEqualTo(keys.stream()
                        .map(key -> all.stream()
                                .filter(new Pattern(shape("_="), key)::matches)
                                .toList())
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(longs = {1_000_000, 100})
    void manyWholeKeysFindOnlyTheirOwnRows(long bytes) {
        define("CREATE TABLE t (n integer, code text, note text, PRIMARY KEY (n, code))");
        UserTable table = table("t", "key n, key code, note");
        List<List<Value>> all = tuples(100, i -> "[" + i % 10 + ", \"" + i / 10 + "\", \"row " + i + "\"]");
        assertThat(put(table, all)).isEmpty();
        List<List<Value>> keys = new ArrayList<>(tuples(150, i -> "[" + (149 - i) % 15 + ", \"" + i / 15 + "\"]"));
        keys.addAll(tuples("[1, 1]", "[\"1\", \"1\"]", "[1.5, \"1\"]", "[true, \"1\"]", "[1, \"1\"]"));

        assertThat(pageThrough(table, shape("==_"), keys, 1, bytes))
                .isEqualTo(keys.stream()
                        .map(key -> all.stream()
                                .filter(new Pattern(shape("==_"), key)::matches)
                                .toList())
                        .toList());
    }

    @Test
    void anyPrimaryKeyOrdersAndPages() {
        String bytes = onSqlite() ? "x'%s'" : "'\\x%s'";
        define(
                "CREATE TABLE t (n integer, a " + (onSqlite() ? "blob" : "bytea")
                        + ", at timestamptz, b char(4), PRIMARY KEY (b, at, a))" + (onSqlite() ? " WITHOUT ROWID" : ""),
                "INSERT INTO t VALUES (4, " + bytes.formatted("00") + ", '2020-01-01', 'bb'), (2, "
                        + bytes.formatted("ff") + ", '2021-01-01', 'ba'), (3, " + bytes.formatted("00")
                        + ", '2022-01-01', 'ba'), (1, " + bytes.formatted("01") + ", '2021-01-01', 'ba')");
        List<List<Value>> inOrder = tuples("[1]", "[2]", "[3]", "[4]");

        assertThat(pageThrough(table("t", "n"), shape("_"), List.of(List.of()), 1, 1000))
                .containsExactly(inOrder);
        assertThat(take(queue("t", "n"), pattern("_"), ALL)).isEqualTo(inOrder);
        assertThat(rows(table("t", "n"))).isEmpty();
    }

    @Test
    void rowsThatNoKeyTellsApartAreAllFound() {
        if (onSqlite()) {
            define("CREATE TABLE t (rowid text, n integer, PRIMARY KEY (rowid, n))");
        } else {
            define(
                    "CREATE TABLE t (rowid text, n integer) PARTITION BY LIST (n)",
                    "CREATE TABLE ones PARTITION OF t FOR VALUES IN (1)",
                    "CREATE TABLE rest PARTITION OF t DEFAULT");
        }
        String[] rows = {"[null, 1]", "[null, 1]", "[\"a\", null]", "[null, null]", "[\"a\", 1]", "[\"a\", null]"};
        putAll(table("t", "rowid, n"), rows);

        assertThat(pageThrough(table("t", "rowid, n"), shape("__"), List.of(List.of()), 1, 1000)
                        .get(0))
                .containsExactlyInAnyOrderElementsOf(tuples(rows));
    }

    @Test
    void aTakeKeepsToItsPatternAndLimits() {
        jobs(10, 2);
        Pattern odd = pattern("i=", "\"k1\"");

        assertThat(take(JOBS, odd, new Limit(2, 1000))).isEqualTo(tuples("[1, \"k1\"]", "[3, \"k1\"]"));
        assertThat(take(JOBS, odd, new Limit(100, 0))).isEqualTo(tuples("[5, \"k1\"]"));
        assertThat(take(JOBS, pattern("_"), ALL)).isEmpty();
        assertThat(read((Transaction tx) -> tx.rows(JOBS).canClaim(odd))).isTrue();
        assertThat(take(JOBS, odd, ALL)).hasSize(2);
        assertThat(read((Transaction tx) -> tx.rows(JOBS).canClaim(odd))).isFalse();
        assertThat(rows(JOBS)).hasSize(5);
    }

    @Test
    void takersThatRaceGetEachRowOnce() throws Exception {
        jobs(400, 1);

        List<List<List<Value>>> taken = together(4, () -> take(JOBS, pattern("__"), new Limit(100, ALL.bytes())));

        assertThat(taken.stream().flatMap(List::stream)).hasSize(400).doesNotHaveDuplicates();
    }

    @Test
    void aRowHasOneIdHoweverItIsFound() {
        jobs(3, 3);

        change(tx -> {
            UserRows rows = tx.rows(JOBS);
            long id = find(rows, pattern("_=", "\"k1\"")).get(0).id();
            assertThat(find(rows, pattern("__")).get(1).id()).isEqualTo(id);
            rows.remove(List.of(id));
        });

        assertThat(rows(JOBS)).isEqualTo(tuples("[0, \"k0\"]", "[2, \"k2\"]"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"DELETE FROM jobs WHERE id = 0", "UPDATE jobs SET kind = 'other' WHERE id = 0"})
    void aRowThatChangedSinceItWasReadIsNotTaken(String meanwhile) {
        assumeFalse(onSqlite(), "SQLite has one writer");
        jobs(2, 1);

        assertThatThrownBy(() -> change(tx -> {
                    UserRows rows = tx.rows(JOBS);
                    List<Long> ids = find(rows, pattern("__")).stream()
                            .map(Spaces.Row::id)
                            .toList();
                    database.execute(meanwhile);
                    rows.remove(ids);
                }))
                .isInstanceOf(StoreException.Outage.class);

        assertThat(rows(JOBS)).contains(tuples("[1, \"k0\"]").get(0));
    }

    @Test
    void aQueueThatKeepsItsRowsIsRefused() {
        jobs(2, 1);
        define(
                onSqlite()
                        ? "CREATE TRIGGER keep BEFORE DELETE ON jobs BEGIN SELECT RAISE(IGNORE); END"
                        : "CREATE RULE keep AS ON DELETE TO jobs DO INSTEAD NOTHING");

        assertThatThrownBy(() -> take(JOBS, pattern("__"), ALL))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("cannot be a queue");
    }
}
