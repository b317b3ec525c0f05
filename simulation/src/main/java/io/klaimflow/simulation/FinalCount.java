package io.klaimflow.simulation;

import static io.klaimflow.runtime.admin.StoreAccess.PAGE;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Schedule;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.StoreAccess;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.protocol.lane.Environment;
import io.klaimflow.runtime.site.TurnLimits;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.runtime.store.Joins;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.Waiters;
import io.klaimflow.runtime.transaction.Search;
import io.klaimflow.runtime.transaction.TransactionBudget;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Counts what is still there when a run is over, so that the {@link EffectLedger} can be balanced. */
record FinalCount(EffectLedger effects) {

    void count(Store store) {
        Stream.concat(Stream.of(Space.FRESH), store.schema().spaces().stream()).forEach(space -> rows(store, space)
                .forEach(row -> effects.post(EffectLedger.Kind.TUPLE, space.name(), row.tuple(), -1)));
        waiters(store).stream()
                .map(row -> effects.restore(store, row.waiter().instance()))
                .filter(waiter -> !hasMatch(store, waiter))
                .forEach(waiter -> effects.post(waiter, -1));
    }

    /** Counts the tuples that are held behind these instances. Any other has nobody to free its key, and so shows as a loss. */
    void countHeld(String program, List<StoredInstance> atRest, Function<String, Store> storeOf) {
        atRest.stream()
                .map(StoredInstance::parent)
                .filter(parent -> parent != null && parent.hasKey())
                .map(parent -> List.of(parent.locality(), parent.key()))
                .distinct()
                .forEach(key -> {
                    Keys.Owner owner = new Keys.Owner(program, key.get(0));
                    StoreAccess.rows(
                                    storeOf.apply(owner.locality()),
                                    (transaction, after) -> held(transaction, owner, key.get(1), after),
                                    Keys.Held::id)
                            .forEach(held -> effects.held(owner.locality(), held.tuple(), -1));
                });
    }

    private static List<Keys.Held> held(Transaction transaction, Keys.Owner owner, String key, long afterId) {
        List<Seek<String>> seek = List.of(new Seek<>(key, afterId, PAGE.rows()));
        return transaction.keys().held(owner, seek, PAGE.bytes()).get(0).rows();
    }

    static List<Waiters.Row> waiters(Store store) {
        return StoreAccess.rows(store, (tx, after) -> tx.waiters().list(after, PAGE), Waiters.Row::id)
                .toList();
    }

    /** One that does has lost its wake-up. It is left out of the count, and so shows as a loss. */
    private boolean hasMatch(Store store, Instance waiter) {
        TransactionBudget budget = new TransactionBudget(Environment.real(), TurnLimits.DEFAULT, () -> {});
        return waiter.awaited().stream()
                .anyMatch(awaited -> awaited.space().isSql()
                        && rows(store, awaited.space()).stream()
                                .anyMatch(row -> awaited.pattern().matches(row.tuple())
                                        && Search.of(awaited, waiter, budget).accepts(row, true)));
    }

    /** Counts the joins that wait for these instances. Any other has nobody to end it, and so shows as a loss. */
    void countJoins(List<StoredInstance> atRest, List<Store> stores) {
        Set<Long> counted = new HashSet<>();
        for (StoredInstance instance : atRest) {
            for (Parent parent = instance.parent();
                    parent != null && parent.store() != null && counted.add(parent.id()); ) {
                Parent sought = parent;
                parent = null;
                for (Store store : stores) {
                    for (Joins.Join join :
                            store.read(transaction -> transaction.joins().find(List.of(sought.id())))) {
                        effects.post(effects.restore(store, join.instance()), -1);
                        parent = join.instance().parent();
                    }
                }
            }
        }
    }

    /** A clock owes every tick from the first that was taken up to its position. */
    void count(String locality, Locality.Clock clock, long positionMillis, List<EffectLedger.Posting> postings) {
        Schedule schedule = Schedule.of(clock.schedule(), clock.zone());
        OptionalLong tick = postings.stream()
                .map(EffectLedger.Posting::account)
                .filter(account -> account.kind() == EffectLedger.Kind.TUPLE
                        && account.place().equals(locality))
                .mapToLong(
                        account -> ((Value.Num) Json.parseRow(account.content()).get(0))
                                .value()
                                .longValueExact())
                .min();
        for (; tick.isPresent() && tick.getAsLong() <= positionMillis; tick = schedule.nextAfter(tick.getAsLong())) {
            effects.post(EffectLedger.Kind.TUPLE, locality, List.of(Value.Num.of(tick.getAsLong())), 1);
        }
    }

    static List<Spaces.Row> rows(Store store, Space space) {
        return StoreAccess.rows(
                        store,
                        (tx, after) -> tx.spaces()
                                .scan(space, after, Long.MAX_VALUE, PAGE)
                                .readable(),
                        Spaces.Row::id)
                .toList();
    }

    static List<DeadLetters.Row> deadLetters(Store store) {
        return StoreAccess.rows(store, (tx, after) -> tx.dead().list(after, PAGE), DeadLetters.Row::id)
                .toList();
    }
}
