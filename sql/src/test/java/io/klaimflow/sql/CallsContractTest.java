package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.runtime.model.CallHistory;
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
    private static final CallHistory UNSEEN = new CallHistory(0, true, false, OptionalLong.empty());
    private static final CallHistory FAILED = new CallHistory(1, true, true, OptionalLong.of(350));

    CallsContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private void addCall(String program, String service, int position, long dueMillis) {
        change(tx -> tx.calls()
                .add(program, List.of(new Calls.Call(service, instance(position), CallHistory.NONE)), dueMillis));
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
        change(tx -> tx.calls().renew(List.of(id), 7, 200));
        assertThat(due(199)).isEmpty();
        assertThat(anyLeased(199)).isTrue();
        assertThat(anyLeased(200)).isFalse();
        assertThat(due(200)).containsExactly(new Calls.Row(id, instance(1), Calls.State.SENT, UNSEEN, false));

        change(tx -> {
            tx.calls().lease(List.of(id), 8, Calls.State.SENT_ONCE, 300);
            tx.calls().renew(List.of(id), 7, 999);
            tx.calls().postpone(id, 7, 999, FAILED, "status 503");
            assertThat(tx.calls().remove(List.of(id), 7)).isEmpty();
        });
        assertThat(due(300)).containsExactly(new Calls.Row(id, instance(1), Calls.State.SENT_ONCE, UNSEEN, false));

        change(tx -> {
            tx.calls().postpone(id, 8, 400, FAILED, "status 503");
            assertThat(tx.calls().remove(List.of(id), 8)).isEmpty();
        });
        assertThat(due(400)).containsExactly(new Calls.Row(id, instance(1), Calls.State.DUE, FAILED, false));
        assertThat(anyLeased(0)).isFalse();

        change(tx -> {
            tx.calls().lease(List.of(id), 9, Calls.State.SENT, 500);
            assertThat(tx.calls().remove(List.of(id), 9)).containsExactly(id);
        });
        assertThat(nextDue()).isEmpty();
    }

    @Test
    void callsArePickedByWhetherTheyHaveFailed() {
        for (int position = 1; position <= 4; position++) {
            Calls.Call call = new Calls.Call("s", instance(position), position % 2 == 0 ? CallHistory.NONE : FAILED);
            change(tx -> tx.calls().add("p", List.of(call), call.instance().position()));
        }

        assertThat(picked(Calls.Pick.OLDEST)).containsExactly(1, 2, 3, 4);
        assertThat(picked(Calls.Pick.OLDEST_UNTRIED)).containsExactly(2, 4);
        assertThat(picked(Calls.Pick.NEWEST_UNTRIED)).containsExactly(4, 2);
        assertThat(picked(Calls.Pick.NEWEST_FAILED)).containsExactly(3, 1);
        assertThat(read((Transaction tx) -> tx.calls().nextUntried("p", "s"))).hasValue(2);
    }

    private List<Integer> picked(Calls.Pick pick) {
        return write(tx -> tx.calls().due("p", "s", 9, pick, ALL)).stream()
                .map(row -> row.instance().position())
                .toList();
    }

    @Test
    void hastenedTimeCountsAsTimeOfFailing() {
        change(tx -> tx.calls().add("p", List.of(new Calls.Call("s", instance(1), FAILED)), 400));
        change(tx -> tx.calls().hasten("p", 100));

        assertThat(due(300).get(0).history().failingSinceMillis()).hasValue(250);
    }

    @Test
    void failuresWithoutATimeMayHaveReachedTheService() {
        CallHistory counted = new CallHistory(2, false, false, OptionalLong.empty());
        change(tx -> tx.calls().add("p", List.of(new Calls.Call("s", instance(1), counted)), 0));

        assertThat(due(0).get(0).history().mayHaveReached()).isTrue();
    }

    @Test
    void writersThatRaceLeaseEachCallOnce() throws Exception {
        change(tx ->
                tx.calls().add("p", Collections.nCopies(100, new Calls.Call("s", instance(1), CallHistory.NONE)), 0));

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
