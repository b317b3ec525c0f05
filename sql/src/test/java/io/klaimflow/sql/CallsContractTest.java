package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.Waiters;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Service calls, cursors and savepoints. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class CallsContractTest extends StoreFixture {
    CallsContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private void addCall(String program, String service, int position, long dueMillis) {
        change(tx ->
                tx.calls().add(program, List.of(new Calls.Call(service, instance(position), 0, false)), dueMillis));
    }

    private List<Calls.Row> due(long nowMillis) {
        return read(tx -> tx.calls().due("p", "s", nowMillis, ALL));
    }

    private boolean anyLeased(long nowMillis) {
        return read(tx -> tx.calls().anyLeased("p", nowMillis));
    }

    private OptionalLong nextDue() {
        return read(tx -> tx.calls().nextDue("p", "s"));
    }

    @Test
    void callsComeDueByTimeAndThenAge() {
        assertThat(nextDue()).isEmpty();
        addCall("p", "s", 1, 20);
        addCall("p", "s", 2, 10);
        addCall("p", "s", 3, 10);
        addCall("p", "s", 4, 21);
        addCall("p", "other", 5, 0);
        addCall("other", "s", 6, 0);

        assertThat(due(20)).extracting(row -> row.instance().position()).containsExactly(2, 3, 1);
        assertThat(nextDue()).hasValue(10);
        assertThat(read((Transaction tx) -> tx.tally(InstanceCount.Kind.CALLING)))
                .hasSize(6);
    }

    @Test
    void onlyTheNewestLeaseHasACall() {
        addCall("p", "s", 1, 0);
        long id = due(0).get(0).id();
        change(tx -> tx.calls().lease(List.of(id), 7, Calls.State.SENT, 100));
        change(tx -> tx.calls().renew(id, 7, 200));
        assertThat(due(199)).isEmpty();
        assertThat(anyLeased(199)).isTrue();
        assertThat(anyLeased(200)).isFalse();
        assertThat(due(200)).containsExactly(new Calls.Row(id, instance(1), Calls.State.SENT, 0, true, false));

        change(tx -> {
            tx.calls().lease(List.of(id), 8, Calls.State.SENT_ONCE, 300);
            tx.calls().renew(id, 7, 999);
            tx.calls().postpone(id, 7, 999, false);
            assertThat(tx.calls().remove(List.of(id), 7)).isEmpty();
        });
        assertThat(due(300)).containsExactly(new Calls.Row(id, instance(1), Calls.State.SENT_ONCE, 0, true, false));

        change(tx -> {
            tx.calls().postpone(id, 8, 400, false);
            assertThat(tx.calls().remove(List.of(id), 8)).isEmpty();
        });
        assertThat(due(400)).containsExactly(new Calls.Row(id, instance(1), Calls.State.DUE, 1, true, false));
        assertThat(anyLeased(0)).isFalse();

        change(tx -> {
            tx.calls().lease(List.of(id), 9, Calls.State.SENT, 500);
            assertThat(tx.calls().remove(List.of(id), 9)).containsExactly(id);
        });
        assertThat(nextDue()).isEmpty();
    }

    @Test
    void writersThatRaceLeaseEachCallOnce() throws Exception {
        change(tx -> tx.calls().add("p", Collections.nCopies(100, new Calls.Call("s", instance(1), 0, false)), 0));

        List<List<Long>> leased = together(
                4,
                () -> write(tx -> {
                    List<Long> ids = tx.calls().due("p", "s", 0, new Limit(25, ALL.bytes())).stream()
                            .map(Calls.Row::id)
                            .toList();
                    tx.calls().lease(ids, 1, Calls.State.SENT, 100);
                    return ids;
                }));

        assertThat(leased.stream().flatMap(List::stream)).hasSize(100).doesNotHaveDuplicates();
    }

    @Test
    void writersThatRaceMoveACursorInTurn() throws Exception {
        together(
                6,
                () -> write(tx -> {
                    tx.catalog().createCursor("p", "tick", "0");
                    tx.catalog()
                            .moveCursor(
                                    "p",
                                    "tick",
                                    tx.catalog().cursor("p", "tick").orElseThrow() + "+");
                    return true;
                }));

        assertThat(store.read(tx -> tx.catalog().cursor("p", "tick")).orElseThrow())
                .isEqualTo("0++++++");
        assertThat(store.read(tx -> tx.catalog().cursor("other", "tick")).isEmpty())
                .isTrue();
    }

    @Test
    void aSavepointUndoesOnlyWhatCameAfterIt() {
        change(tx -> {
            tx.spaces().add(MAIN, tuples("[1]"));
            Transaction.Savepoint outer = tx.savepoint();
            tx.spaces().add(MAIN, tuples("[2]"));
            Transaction.Savepoint inner = tx.savepoint();
            tx.spaces().add(MAIN, tuples("[3]"));
            inner.release();
            outer.rollBack();
            Transaction.Savepoint kept = tx.savepoint();
            tx.spaces().add(MAIN, tuples("[4]"));
            kept.release();
        });

        assertThat(contents(MAIN)).isEqualTo(tuples("[1]", "[4]"));
    }

    @Test
    void waitersAreListedByKey() {
        change(tx -> tx.waiters()
                .add(Stream.of("b", "é", "B", "a", "b")
                        .map(key -> waiter("p", 1, key, OptionalLong.empty()))
                        .toList()));
        change(tx -> tx.waiters().add(List.of(waiter("p", 2, "c", OptionalLong.empty()))));

        List<Waiters.Row> first = read(tx -> tx.waiters().byKey(1, "", new Limit(3, ALL.bytes())));
        List<Waiters.Row> rest = read(tx -> tx.waiters().byKey(1, "b", ALL));

        assertThat(first).extracting(row -> row.waiter().key()).containsExactly("B", "a", "b");
        assertThat(rest).extracting(row -> row.waiter().key()).containsExactly("é");
    }
}
