package io.klaimflow.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.event.Stop;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.Waiters;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ready queue, waiters, arrivals and dead letters. */
@ParameterizedClass
@EnumSource(Database.Kind.class)
class InstancesContractTest extends StoreFixture {
    InstancesContractTest(Database.Kind kind, @TempDir Path directory) {
        super(kind, directory);
    }

    /** A program is named after its file, so its name can hold anything. */
    private static final String PROGRAM = "it's \\' \"odd\"; -- ? $1 $$ %s {fn x}\t\né\\";

    private static final OptionalLong NEVER = OptionalLong.empty();

    @ParameterizedTest
    @ValueSource(ints = {6, 100})
    void theReadyQueueIsFirstInFirstOutForEachProgram(int count) {
        List<StoredInstance> instances = IntStream.range(0, count)
                .mapToObj(i -> new StoredInstance(
                        i,
                        i % 3 == 0 ? null : new Parent("a", "\"k\\t\"", i, i % 3 == 1 ? null : "store", Nesting.NONE),
                        "t",
                        i,
                        "{\"a\":\"\\\\N\\té😀\"}",
                        i % 5 == 0 ? Map.of("xs", "hash") : Map.of(),
                        i % 2 == 0 ? InstanceState.Ready.INSTANCE : new InstanceState.Forking(i),
                        i % 4 == 0
                                ? null
                                : new HistoryRef(i, 5, 3, new Stop(Stop.State.READY, 7), i % 4 == 1 ? "" : "[0,1]\n"),
                        i % 3))
                .toList();
        change(tx -> {
            tx.ready().add("other", List.of(instance(3), instance(3)));
            tx.ready().add(PROGRAM, instances);
        });

        assertThat(write((Transaction tx) -> tx.ready().take(PROGRAM, new Limit(2, ALL.bytes()))))
                .isEqualTo(instances.subList(0, 2));
        assertThat(write((Transaction tx) -> tx.ready().take(PROGRAM, new Limit(9, 1))))
                .isEqualTo(instances.subList(2, 3));
        assertThat(read((Transaction tx) -> tx.ready().any(PROGRAM))).isTrue();
        assertThat(write((Transaction tx) -> tx.ready().take(PROGRAM, ALL))).isEqualTo(instances.subList(3, count));
        assertThat(read((Transaction tx) -> tx.ready().any(PROGRAM))).isFalse();
        assertThat(read((Transaction tx) -> tx.tally(InstanceCount.Kind.READY)))
                .containsExactly(new InstanceCount("other", "text", 3, 2));
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 60})
    void waitersAreFoundByQueueAndKeyOldestFirst(int count) {
        long queue = Long.MIN_VALUE;
        List<Waiters.Waiter> waiters = IntStream.range(0, count)
                .mapToObj(i -> waiter(PROGRAM, queue, i % 2 == 0 ? "a'\"{,}" : "NULL", NEVER))
                .toList();
        change(tx -> {
            tx.waiters().add(waiters);
            tx.waiters().add(List.of(waiter("other", 2, "NULL", NEVER)));
        });
        List<Waiters.Row> rows = read(tx -> tx.waiters().list(Seek.START, new Limit(count, ALL.bytes())));
        List<Seek<String>> seeks = List.of(
                new Seek<>("NULL", rows.get(count - 3).id(), 5),
                new Seek<>("", Seek.START, 5),
                new Seek<>("a'\"{,}", Seek.START, 2));

        List<Page<Waiters.Row>> pages = read(tx -> tx.waiters().find(queue, seeks, ALL.bytes()));

        assertThat(rows).extracting(Waiters.Row::waiter).isEqualTo(waiters);
        assertThat(pages)
                .extracting(Page::rows)
                .containsExactly(List.of(rows.get(count - 1)), List.of(), List.of(rows.get(0), rows.get(2)));
        assertThat(pages).extracting(Page::more).containsExactly(false, false, true);
        assertThat(read((Transaction tx) ->
                        List.of(tx.waiters().any(queue), tx.waiters().any(1))))
                .containsExactly(true, false);
        assertThat(read((Transaction tx) -> tx.tally(InstanceCount.Kind.WAITING)))
                .contains(new InstanceCount(PROGRAM, "text", 1, count))
                .hasSize(2);
    }

    @Test
    void waitersFallDueByDeadlineAndTheirIdsAreNotUsedAgain() {
        change(tx -> tx.waiters()
                .add(List.of(
                        waiter("other", 0, "", OptionalLong.of(1)),
                        waiter("p", 1, "never", NEVER),
                        waiter("p", 1, "late", OptionalLong.of(21)),
                        waiter("p", 1, "second", OptionalLong.of(20)),
                        waiter("p", 1, "third", OptionalLong.of(20)),
                        waiter("p", 1, "first", OptionalLong.of(0)))));

        List<Waiters.Row> due = write(tx -> tx.waiters().due("p", 20, ALL));
        assertThat(due).extracting(row -> row.waiter().key()).containsExactly("first", "second", "third");
        long newest = due.get(0).id();
        assertThat(read((Transaction tx) -> tx.waiters().get(newest))).contains(due.get(0));

        change(tx -> tx.waiters().remove(due.stream().map(Waiters.Row::id).toList()));
        change(tx -> tx.waiters().add(List.of(waiter("p", 1, "new", NEVER))));
        assertThat(read((Transaction tx) -> tx.waiters().nextDeadline("p"))).hasValue(21);
        assertThat(read((Transaction tx) -> tx.waiters().nextDeadline("none"))).isEmpty();
        assertThat(read((Transaction tx) -> tx.waiters().list(newest, ALL))).hasSize(1);
        assertThatThrownBy(() -> change(tx -> tx.waiters().remove(List.of(newest))))
                .isInstanceOf(StoreException.Outage.class);
    }

    private void await(String program, Space space) {
        store.schema().watch(space, program);
        change(tx -> tx.waiters().add(List.of(waiter(program, 1, "", NEVER))));
    }

    /** Settles the program's arrivals, and gives the tuples that they point to. */
    private List<List<Value>> arrived(String program) {
        return write(tx -> {
            List<Spaces.Arrival> arrivals = tx.spaces().arrivals(program, 1000);
            tx.spaces().settle(arrivals.stream().map(Spaces.Arrival::id).toList());
            return tuplesOf(arrivals.stream()
                    .flatMap(a -> tx.spaces().scan(a.space(), a.firstRow() - 1, a.lastRow(), ALL).readable().stream())
                    .toList());
        });
    }

    @Test
    void everyInsertArrivesOnceForEachProgramThatWatches() {
        add(MAIN, tuples("[\"before\"]"));
        await(PROGRAM, MAIN);
        await(PROGRAM, Space.FRESH);
        await("other", MAIN);
        store.schema().watch(MAIN, "other");

        database.insert("[0]", "[1]");
        add(MAIN, tuples("[2]"));
        add(MAIN, tuples(50, i -> "[" + (i + 3) + "]"));
        database.execute("INSERT INTO space_main (id, tuple) VALUES (-1, '[53]')");
        database.execute("BEGIN", Database.insertion("[\"undone\"]"), "ROLLBACK");
        add(Space.FRESH, tuples("[54]"));

        assertThat(arrived(PROGRAM)).isEqualTo(tuples(55, i -> "[" + i + "]"));
        assertThat(arrived(PROGRAM)).isEmpty();
        assertThat(arrived("other")).isEqualTo(tuples(54, i -> "[" + i + "]"));
    }

    @Test
    void aTupleAddedWhileAnArrivalIsHandledArrivesByItself() {
        await("p", MAIN);
        add(MAIN, tuples("[1]", "[2]"));

        change(tx -> {
            Spaces.Arrival arrival = tx.spaces().arrivals("p", 1).get(0);
            tx.spaces().narrow(arrival.id(), arrival.lastRow());
            assertThat(tx.spaces().arrivals("p", 9))
                    .containsExactly(new Spaces.Arrival(arrival.id(), MAIN, arrival.lastRow(), arrival.lastRow()));
            tx.spaces().add(MAIN, tuples("[3]"));
            tx.spaces().settle(List.of(arrival.id()));
        });

        assertThat(arrived("p")).isEqualTo(tuples("[3]"));
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 40})
    void noCharacterKeepsADeadLetterFromBeingWritten(int count) {
        change(tx -> tx.dead()
                .add(Collections.nCopies(
                        count,
                        new DeadLetters.Letter(
                                PROGRAM, instance(1), 2, "nul \0 half \ud83d.", false, "[\"\0\t\\\"]", 3))));

        assertThat(read((Transaction tx) -> tx.dead().list(Seek.START, ALL)))
                .hasSize(count)
                .allSatisfy(row -> {
                    assertThat(row.letter().cause()).isEqualTo("nul \\u0000 half ?.");
                    assertThat(row.letter().refused()).isEqualTo("[\"\0\t\\\"]");
                });
    }

    @Test
    void aDeadLetterIsTakenOnceAndItsIdNotUsedAgain() throws Exception {
        DeadLetters.Letter letter = new DeadLetters.Letter(
                "p", instance(1).with(new InstanceState.Evaluated(List.of(Value.Num.of(2)))), 4, "why", true, null, 5);
        change(tx -> tx.dead().add(List.of(letter)));
        long id = read(tx -> tx.dead().list(Seek.START, ALL)).get(0).id();

        assertThat(together(4, () -> write(tx -> tx.dead().take(id))).stream().flatMap(Optional::stream))
                .containsExactly(letter);

        change(tx -> tx.dead().add(List.of(letter, letter)));
        assertThat(read((Transaction tx) -> tx.dead().list(id, ALL))).hasSize(2);
        assertThat(read((Transaction tx) -> tx.dead().list(id, new Limit(9, 1))))
                .hasSize(1);
        assertThat(read((Transaction tx) -> tx.tally(InstanceCount.Kind.DEAD)))
                .containsExactly(new InstanceCount("p", "text", 1, 2));
    }
}
