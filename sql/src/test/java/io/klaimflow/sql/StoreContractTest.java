package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Driver;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.sql.schema.Schema;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Opening, transactions and failures. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class StoreContractTest extends StoreFixture {
    StoreContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    @Test
    void whatTheWorkThrowsUndoesAllOfIt() {
        add(MAIN, tuples("[1]"));
        RuntimeException thrown = new IllegalArgumentException();

        assertThatThrownBy(() -> change(tx -> {
                    tx.spaces().claim(MAIN, pattern("_"), ALL);
                    tx.spaces().add(MAIN, tuples(50, i -> "[2]"));
                    tx.ready().add("p", List.of(instance(1)));
                    throw thrown;
                }))
                .isSameAs(thrown);

        assertThat(read((Transaction tx) -> tx.ready().any("p"))).isFalse();
        assertThat(claim(pattern("_"), ALL)).isEqualTo(tuples("[1]"));
    }

    @Test
    void nothingCommitsAfterASwallowedFailure() {
        assertThatThrownBy(() -> change(tx -> {
                    tx.spaces().add(MAIN, tuples("[1]"));
                    assertThatThrownBy(() -> tx.spaces().add(new Space("missing"), tuples(50, i -> "[1]")))
                            .isInstanceOf(StoreException.class);
                }))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageStartingWith(store.address())
                .hasMessageContaining("space_missing");

        add(MAIN, tuples("[2]"));
        assertThat(contents(MAIN)).isEqualTo(tuples("[2]"));
    }

    @Test
    void removingARowThatIsGoneIsAnOutageAndCommitsNothing() {
        add(MAIN, tuples("[1]", "[2]"));
        List<Long> ids = find(MAIN, pattern("_")).stream().map(Spaces.Row::id).toList();
        database.execute("DELETE FROM space_main WHERE id = " + ids.get(0));

        assertThatThrownBy(
                        () -> change(tx -> assertThatThrownBy(() -> tx.spaces().remove(MAIN, ids))
                                .isInstanceOf(StoreException.Outage.class)))
                .isInstanceOf(StoreException.Outage.class);

        assertThat(contents(MAIN)).isEqualTo(tuples("[2]"));
    }

    @Test
    void aReadCannotChangeAnything() {
        add(MAIN, tuples("[1]"));
        List<Consumer<Transaction>> changes = List.of(
                tx -> tx.spaces().add(MAIN, tuples("[2]")),
                tx -> tx.spaces().add(MAIN, tuples(50, i -> "[2]")),
                tx -> tx.spaces().claim(MAIN, pattern("_"), ALL),
                tx -> tx.ready().add("p", List.of(instance(1))));

        for (Consumer<Transaction> change : changes) {
            assertThatRuntimeException()
                    .isThrownBy(() -> read(tx -> {
                        change.accept(tx);
                        return true;
                    }));
        }

        assertThat(contents(MAIN)).isEqualTo(tuples("[1]"));
    }

    @Test
    void aReadWaitsForNoWriterAndSeesNothingUncommitted() {
        change(tx -> {
            tx.lock(LockSet.exclusive(MAIN));
            tx.spaces().add(MAIN, tuples("[1]"));
            assertThat(contents(MAIN)).isEmpty();
            try (Store other = database.open()) {
                other.schema().create(MAIN);
                assertThat(other.id()).isEqualTo(store.id());
            }
        });
    }

    @Test
    void lookingForAStoreMakesNone(@TempDir Path directory) {
        Database empty = either(directory.resolve("none.db"));

        assertThatThrownBy(() -> new SqlDriver().open(empty.url(), Driver.Access.LOOK))
                .isInstanceOf(StoreException.Absent.class);
        assertThat(directory).isEmptyDirectory();

        empty.execute("CREATE TABLE unrelated (n integer)");
        assertThatThrownBy(() -> new SqlDriver().open(empty.url(), Driver.Access.LOOK))
                .isInstanceOf(StoreException.Absent.class);
    }

    @Test
    void firstOpeningsThatRaceMakeOneStore(@TempDir Path directory) throws Exception {
        Database empty = either(directory.resolve("./new ?mode=ro #1 %41.db"));

        List<String> ids = together(6, () -> {
            try (Store opened = empty.open()) {
                opened.schema().create(MAIN);
                opened.schema().index(MAIN, shape("=_"), PROGRAM);
                opened.schema().watch(MAIN, "p");
                return opened.id();
            }
        });

        assertThat(Set.copyOf(ids)).hasSize(1).doesNotContain(store.id());
        assertThat(empty.column("SELECT id FROM klaim_store")).containsExactly(ids.get(0));
    }

    /** SQLite 3.38 to 3.40 refuse a whole file for such a table, unless they trust its schema. */
    @Test
    void noTableOfASqliteStoreCallsAJsonFunction() {
        assumeTrue(onSqlite());

        assertThat(database.column("SELECT sql FROM sqlite_master WHERE type = 'table'"))
                .anyMatch(sql -> sql.contains("space_main"))
                .noneMatch(sql -> sql.contains("json_"));
    }

    @Test
    void aNewerFormatIsRefusedUntouched(@TempDir Path directory) throws Exception {
        Path file = directory.resolve("newer.db");
        Database newer = either(file);
        newer.execute(
                "CREATE TABLE klaim_store (format integer)",
                "INSERT INTO klaim_store VALUES (" + (Schema.FORMAT + 1) + ")");
        Callable<Object> state = () -> onSqlite()
                ? Files.readAllBytes(file)
                : newer.column(
                        "SELECT relname FROM pg_class WHERE relnamespace = current_schema()::regnamespace UNION ALL SELECT xmin::text FROM klaim_store");
        Object before = state.call();

        assertThatThrownBy(newer::open)
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("format " + (Schema.FORMAT + 1));

        assertThat(state.call()).isEqualTo(before);
    }

    @Test
    void aNewConnectionRefusesAStoreThatWasReplaced() {
        database.execute("UPDATE klaim_store SET id = 'another'");

        // A failure drops the connections that there are.
        assertThatThrownBy(() -> contents(new Space("missing"))).hasMessageContaining("space_missing");
        assertThatThrownBy(() -> contents(MAIN))
                .isInstanceOf(StoreException.Setup.class)
                .hasMessageContaining("replaced");
    }

    /** A watch may also fire for nothing, so the test only shows that no insert goes unheard. */
    @Test
    void aWatchHearsOfEachOfAnotherProgramsInserts() throws InterruptedException {
        BlockingQueue<Integer> seen = new LinkedBlockingQueue<>();
        Store.Watch watch = store.watch(() -> seen.add(contents(MAIN).size()));
        try {
            for (int count = 1; count <= 4; count++) {
                database.insert("[" + count + "]");
                int heard = seen.take();
                while (heard < count) {
                    heard = seen.take();
                }
                assertThat(heard).isEqualTo(count);
            }
        } finally {
            watch.close();
        }
    }
}
