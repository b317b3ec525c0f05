package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.CallHistory;
import io.klaimflow.runtime.model.Cancellation;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Joining;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Calls;
import io.klaimflow.runtime.store.Joins;
import io.klaimflow.runtime.store.Waiters;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Joins, snapshots, waiters with several waits, and alerts. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class BlocksContractTest extends StoreFixture {
    private static final long GUARD = Long.MAX_VALUE / 2;
    private static final Nesting UNDER_GUARD =
            new Nesting(1, 1, new Nesting.Guard("store", GUARD, 1, GUARD), List.of());

    BlocksContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    private static StoredInstance child(Nesting nesting, InstanceState state) {
        return new StoredInstance(
                1, new Parent("a", "1", GUARD, "store", nesting), "text", 0, "{}", Map.of(), state, null, 0);
    }

    @Test
    void aJoinKeepsItsInstanceAndAGapRemovesOnlyThoseOfKeys() {
        Value.Obj error = Failure.error("timeout", "late", 3, Map.of());
        Cancellation cancellation = new Cancellation(1, error);
        Joins.Join block = new Joins.Join(
                GUARD + 1,
                child(
                        UNDER_GUARD.with(List.of(new Nesting.Catch("P/1", 1, cancellation))),
                        Joining.until(List.of(Value.NULL), Due.NEVER)
                                .cancelled(error, true)
                                .after(new Ended(Ended.Kind.DROPPED, cancellation))),
                2);
        Joins.Join forBlock = new Joins.Join(2, child(UNDER_GUARD, Ended.DONE), 1);
        Joins.Join forKey = new Joins.Join(3, child(Nesting.NONE, Ended.DONE), 1);
        change(tx -> tx.joins().replace(PROGRAM, List.of(), List.of(block, forBlock, forKey)));

        change(tx -> tx.joins().removeThoseOfKeys(PROGRAM));

        List<Joins.Join> left = read(tx -> tx.joins().find(List.of(GUARD + 1, 2L, 3L)));
        assertThat(left).containsExactlyInAnyOrder(block, forBlock);
    }

    @Test
    void aSnapshotGoesWithAllItsChunks() {
        change(tx -> {
            tx.snapshots().add(PROGRAM, 1, 0, List.of("a\n\"", ""));
            tx.snapshots().add(PROGRAM, 1, 1, List.of("b"));
            tx.snapshots().add(PROGRAM, 2, 1, List.of("c"));
        });
        assertThat(store.read(tx -> tx.snapshots().get(1, 0)).orElseThrow()).containsExactly("a\n\"", "");

        change(tx -> tx.snapshots().remove(List.of(1L)));

        assertThat(store.read(tx -> tx.snapshots().get(1, 1)).isPresent()).isFalse();
        assertThat(store.read(tx -> tx.snapshots().get(2, 1)).orElseThrow()).containsExactly("c");
    }

    @Test
    void anAlertMakesAWaiterDueAndLeavesItsOwnDeadline() {
        long id = write(tx -> tx.waiters().add(List.of(waiter(PROGRAM, 7, "k", OptionalLong.of(900)))))
                .get(0);
        change(tx -> tx.waiters()
                .addWaits(PROGRAM, List.of(new Waiters.Wait(id, 1, 8, "other"), Waiters.Wait.forAlert(id, GUARD))));
        Supplier<List<OptionalLong>> due = () -> read(tx -> tx.waiters().due(PROGRAM, 100, ALL)).stream()
                .map(row -> row.waiter().deadlineMillis())
                .toList();
        assertThat(read(tx -> tx.waiters().byKey(8, "", ALL)).size()).isEqualTo(1);
        assertThat(read(tx -> tx.waiters().list(0, ALL)).size()).isEqualTo(1);
        assertThat(due.get()).isEmpty();

        change(tx -> tx.waiters().alert(GUARD));
        assertThat(due.get()).containsExactly(OptionalLong.of(900));

        change(tx -> tx.waiters().calm(id));
        assertThat(due.get()).isEmpty();
    }

    @Test
    void aCallThatIsAlertedInFlightIsDueAsSoonAsItsAttemptHasFailed() {
        StoredInstance caller = child(UNDER_GUARD, InstanceState.Ready.INSTANCE);
        change(tx -> tx.calls().add(PROGRAM, List.of(new Calls.Call("s", caller, CallHistory.NONE)), 10));
        long id = write(tx -> tx.calls().due(PROGRAM, "s", 10, ALL)).get(0).id();
        change(tx -> tx.calls().lease(List.of(id), 5, Calls.State.SENT, 500));

        change(tx -> tx.calls().alert(GUARD));
        assertThat(read(tx -> tx.calls().nextDue(PROGRAM, "s")).orElseThrow()).isEqualTo(500);

        CallHistory failed = new CallHistory(3, true, false, OptionalLong.of(20));
        change(tx -> tx.calls().postpone(id, 5, 9000, failed, "status 503"));
        List<Calls.Row> due = read(tx -> tx.calls().due(PROGRAM, "s", Calls.ALERTED_MILLIS, ALL));
        assertThat(due).containsExactly(new Calls.Row(id, caller, Calls.State.DUE, failed, true));
    }
}
