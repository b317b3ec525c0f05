package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Adding, claiming and paging, and the table as other programs see it. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class SpacesContractTest extends StoreFixture {
    SpacesContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private static final Pattern ANY = pattern("_");

    @ParameterizedTest
    @ValueSource(ints = {5, 300})
    void tuplesComeBackExactlyAndOldestFirst(int count) {
        List<List<Value>> tuples = tuples(
                count,
                i -> "[" + (count - i)
                        + ", 1234567890123456789, 0.10, 1e400, \"\\t\\\\N\\r\\n\\\\.'é😀\\u0001\", {\"k\": [null]}]");
        add(MAIN, tuples);

        assertThat(contents(MAIN)).isEqualTo(tuples);
        assertThat(claim(pattern("______"), new Limit(3, ALL.bytes()))).isEqualTo(tuples.subList(0, 3));
        assertThat(claim(pattern("______"), ALL)).isEqualTo(tuples.subList(3, count));
    }

    @Test
    void aTupleAtTheLimitsOfDepthAndDigitsIsKept() {
        List<List<Value>> tuples = tuples(
                "[".repeat(Limits.MAX_DEPTH) + "]".repeat(Limits.MAX_DEPTH),
                "[" + "7".repeat(Limits.MAX_DIGITS) + "]",
                "[1e-9999]");
        store.schema().index(MAIN, shape("="), PROGRAM);
        add(MAIN, tuples);

        for (List<Value> tuple : tuples) {
            assertThat(claim(new Pattern(shape("="), tuple), ALL)).containsExactly(tuple);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {500, 20_000})
    void readingStopsAfterTheRowThatPassesTheBytes(int size) {
        List<List<Value>> tuples = tuples(10, i -> "[\"" + i + "x".repeat(size) + "\"]");
        add(MAIN, tuples);
        Limit twoAndAHalf = new Limit(100, size * 5L / 2);

        assertThat(read((Transaction tx) -> tx.spaces().scan(MAIN, Seek.START, Long.MAX_VALUE, twoAndAHalf))
                        .readable())
                .hasSize(3);
        assertThat(claim(ANY, twoAndAHalf)).isEqualTo(tuples.subList(0, 3));
        assertThat(claim(ANY, new Limit(100, 0))).isEqualTo(tuples.subList(3, 4));
        assertThat(contents(MAIN)).isEqualTo(tuples.subList(4, 10));
    }

    @Test
    void pagesOfAnySizeGiveEachMatchOnce() {
        List<List<Value>> tuples = tuples(12, i -> "[" + i % 3 + ", " + i + "]");
        add(MAIN, tuples);
        for (long maxBytes : new long[] {0, 40, Long.MAX_VALUE}) {
            List<List<Value>> found = new ArrayList<>();
            List<Seek<List<Value>>> open = tuples("[2]", "[9]", "[0]", "[1]").stream()
                    .map(key -> new Seek<>(key, Seek.START, 3))
                    .toList();
            while (!open.isEmpty()) {
                List<Seek<List<Value>>> seeks = open;
                List<Page<Spaces.Row>> pages = read(tx -> tx.spaces().find(MAIN, shape("=_"), seeks, maxBytes));
                assertThat(pages.stream().mapToInt(page -> page.rows().size()).sum())
                        .isLessThanOrEqualTo(maxBytes == 0 ? 1 : 9);
                open = new ArrayList<>();
                for (int i = 0; i < seeks.size(); i++) {
                    found.addAll(tuplesOf(pages.get(i).rows()));
                    if (pages.get(i).more()) {
                        open.add(new Seek<>(seeks.get(i).key(), pages.get(i).lastId(), 3));
                    }
                }
            }
            assertThat(found).containsExactlyInAnyOrderElementsOf(tuples);
        }
    }

    @Test
    void claimersThatRaceGetEachTupleOnce() throws Exception {
        List<List<Value>> tuples = tuples(200, i -> "[" + i + "]");
        add(MAIN, tuples);

        List<List<List<Value>>> shares = together(4, () -> {
            List<List<Value>> share = new ArrayList<>();
            while (read(tx -> tx.spaces().canClaim(MAIN, ANY))) {
                share.addAll(claim(ANY, new Limit(9, ALL.bytes())));
            }
            return share;
        });

        assertThat(shares.stream().flatMap(List::stream)).containsExactlyInAnyOrderElementsOf(tuples);
    }

    @Test
    void anExclusiveLockMakesLookingAndAddingOneStep() throws Exception {
        together(4, () -> {
            for (int i = 0; i < 5; i++) {
                change(tx -> {
                    tx.lock(LockSet.exclusive(MAIN).add(new LockSet.OfSpace(Space.FRESH), LockSet.Mode.SHARED));
                    tx.spaces().add(MAIN, tuples("[" + tx.spaces().count(MAIN) + "]"));
                });
            }
            return true;
        });

        assertThat(contents(MAIN)).isEqualTo(tuples(20, i -> "[" + i + "]"));
    }

    @Test
    void idsMayRepeatAndGoBackwards() {
        for (long id : new long[] {1000, 1, 1, -5}) {
            database.execute("INSERT INTO space_main (id, tuple) VALUES (" + id + ", '[" + id + "]')");
            assertThat(claim(ANY, ALL)).isEqualTo(tuples("[" + id + "]"));
        }
    }

    @Test
    void aRowPastALimitIsFoundAndClaimedAsUnreadable() {
        String deep = "[".repeat(Limits.MAX_DEPTH + 1) + "]".repeat(Limits.MAX_DEPTH + 1);
        database.insert(deep, "[1e10001]", "[1]");

        assertThat(find(MAIN, ANY)).extracting(row -> row.unreadable() != null).containsExactly(true, true, false);
        Spaces.Rows rows = write(tx -> tx.spaces().claim(MAIN, ANY, ALL));

        assertThat(tuplesOf(rows.readable())).isEqualTo(tuples("[1]"));
        assertThat(rows.unreadable()).hasSize(2);
        assertThat(rows.unreadable().get(0).json()).isEqualTo(deep);
        assertThat(rows.unreadable().get(0).cause()).contains("200");
        assertThat(rows.unreadable().get(1).cause()).contains("10,000 digits");
        assertThat(database.column("SELECT id FROM space_main")).isEmpty();
    }

    @Test
    void theTableRefusesWhatIsNoTuple() throws SQLException {
        String refused = """
                {"a": 1} | 1 | "[1]" | null | [] | [1 | [1,] | [1] x | [NaN] | [0x10] | [+1] | ['a'] |  | ["a\tb"]
                ["\\u0000"] | [{"\\u0000": 1}] | ["\\\\\\u0000"] | ["\\ud83d"] | ["\\uDE00"] | ["\\ude00\\ud83d"]
                ["\\ud83dx\\ude00"] | ["\\ud83d\\ud83d\\ude00"] | ["\\ud83d\\ude00\\ude00"] | ["\\ud83d", "\\ude00"]
                ["\\ud83d\\\\ude00"] | ["\\\\ud83d\\ude00"] | ["\\ud83d\\u0041"] | [{"\\udbff": 1}]""";
        try (Connection connection = database.connector().call()) {
            for (String json : refused.split(" \\| |\n", -1)) {
                assertThatThrownBy(() -> Database.execute(connection, Database.insertion(json)), "%s", json)
                        .isInstanceOf(SQLException.class);
            }
        }
        assertThatThrownBy(() -> database.execute("INSERT INTO space_main (tuple) VALUES (NULL)"))
                .hasCauseInstanceOf(SQLException.class);

        String[] lookAlikes = {
            "[\"\\\\u0000\"]", "[\"\\\\ud83d\"]", "[\"\\ud83d\\ude00\\uDBFF\\uDFFF\"]", "[\"\\ud7ff\\ue000\"]"
        };
        database.insert(lookAlikes);
        assertThat(contents(MAIN)).isEqualTo(tuples(lookAlikes));
    }

    @Test
    void theTableMayHaveMoreColumnsAndTriggers() {
        store.schema().index(MAIN, ANY.shape(), PROGRAM);
        add(MAIN, tuples("[\"before\"]"));
        assertThat(claim(ANY, ALL)).hasSize(1);
        // The names are those that the store's own queries use for other things.
        for (String column : List.of("size", "line", "place", "ordinal", "value", "spent")) {
            database.execute("ALTER TABLE space_main ADD COLUMN " + column + " integer NOT NULL DEFAULT 7");
        }
        database.execute("CREATE TABLE audit (n integer)");
        if (onSqlite()) {
            database.execute(
                    "CREATE TRIGGER added AFTER INSERT ON space_main BEGIN INSERT INTO audit VALUES (NEW.size); END",
                    "CREATE TRIGGER gone AFTER DELETE ON space_main BEGIN INSERT INTO audit VALUES (OLD.size); END");
        } else {
            database.execute(
                    "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO audit VALUES (coalesce(NEW.size, OLD.size)); RETURN NULL; END'",
                    "CREATE TRIGGER noted AFTER INSERT OR DELETE ON space_main FOR EACH ROW EXECUTE FUNCTION note()");
        }
        List<List<Value>> tuples = tuples(50, i -> "[" + i + "]");

        add(MAIN, tuples);
        List<Spaces.Row> rows = find(MAIN, ANY);
        change(tx ->
                tx.spaces().remove(MAIN, List.of(rows.get(2).id(), rows.get(0).id())));

        assertThat(claim(ANY, ALL)).hasSize(48).startsWith(tuples.get(1)).endsWith(tuples.get(49));
        assertThat(database.column("SELECT sum(n) FROM audit")).containsExactly("700");
    }

    @Test
    void aTableThatWasThereIsUsedIfItFits() {
        String id = onSqlite() ? "id INTEGER PRIMARY KEY" : "id serial PRIMARY KEY";
        database.execute(
                "CREATE TABLE space_own (" + id + ", tuple text)",
                "INSERT INTO space_own (tuple) VALUES ('[1.0]')",
                "CREATE TABLE space_odd (" + id + ", body text)");
        Space own = new Space("own");

        store.schema().create(own);
        store.schema().index(own, shape("="), PROGRAM);
        add(own, tuples("[1]", "[2]"));

        assertThat(write((Transaction tx) -> tx.spaces().claim(own, pattern("=", "1"), ALL))
                        .readable())
                .hasSize(2);
        assertThatThrownBy(() -> store.schema().create(new Space("odd")))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("space_odd cannot be a space");
        assertThat(store.schema().spaces()).containsExactly(MAIN, own);
    }

    @Test
    void anyLegalNameIsASpaceOfItsOwn() {
        List<String> names = List.of(
                "select",
                "Orders",
                "main_pkey",
                "main_id_seq",
                "_",
                "klaim_store",
                "Ærø",
                "注文",
                "é".repeat(23) + "ab",
                "é".repeat(23) + "ac");
        for (String name : names) {
            Space space = new Space(name);
            store.schema().create(space);
            store.schema().index(space, shape("="), PROGRAM);
            store.schema().watch(space, "program");
            database.execute("INSERT INTO space_" + name + " (tuple) VALUES ('[\"" + name + "\"]')");
            assertThat(contents(space)).isEqualTo(tuples("[\"" + name + "\"]"));
            assertThat(find(space, pattern("=", "\"" + name + "\""))).hasSize(1);
        }
        assertThat(store.schema().spaces()).hasSize(names.size() + 1).isSorted().contains(new Space("Orders"));
    }

    @Test
    void aNameThatCannotHaveItsOwnTableIsRefused() {
        assertThatThrownBy(() -> store.schema().create(new Space("Main")))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("only in case from main");
        assertThatThrownBy(() -> store.schema().create(new Space("é".repeat(25))))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("48 bytes");
    }

    /** SQLite has no queue for its lock, and the plain writer gives up after its busy timeout. */
    @Test
    void aPlainWriterGetsInBetweenTransactionsThatNeverStop() throws Exception {
        List<List<Value>> batch = tuples(5000, i -> "[" + i + "]");
        AtomicBoolean inserted = new AtomicBoolean();
        CountDownLatch busy = new CountDownLatch(1);
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            while (!inserted.get()) {
                change(tx -> {
                    busy.countDown();
                    tx.spaces().add(MAIN, batch);
                    tx.spaces().claim(MAIN, pattern("_"), new Limit(batch.size(), Long.MAX_VALUE));
                });
            }
        });
        try {
            busy.await();
            database.insert("[1, 2]");
        } finally {
            inserted.set(true);
            writer.join();
        }

        assertThat(contents(MAIN)).isEqualTo(tuples("[1, 2]"));
    }
}
