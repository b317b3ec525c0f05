package io.klaimflow.runtime.protocol.takeover;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.InstanceCount.Kind;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ProgramTexts;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.transaction.WaitQueues;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A program's instances at rest in the stores, which keep their texts in use. */
final class StoredInstances {
    private record AtStore(Store store, Map<Kind, List<InstanceCount>> tallies) {
        List<InstanceCount> of(Kind kind) {
            return tallies.getOrDefault(kind, List.of());
        }
    }

    private final List<AtStore> stores = new ArrayList<>();

    StoredInstances(String program, List<Store> opened) {
        for (Store store : opened) {
            Map<Kind, List<InstanceCount>> tallies = new EnumMap<>(Kind.class);
            for (Kind kind : Kind.values()) {
                tallies.put(
                        kind,
                        store.read(transaction -> transaction.tally(kind)).stream()
                                .filter(tally -> tally.program().equals(program))
                                .toList());
            }
            stores.add(new AtStore(store, tallies));
        }
    }

    Set<String> texts() {
        return Stream.of(Kind.values())
                .flatMap(kind -> all(kind).stream())
                .map(InstanceCount::text)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** Stops the run if the plan would leave live instances where nothing ever wakes them */
    void requireServedBy(Deployment deployment) {
        for (AtStore at : stores) {
            long live = count(at.of(Kind.WAITING)) + count(at.of(Kind.READY)) + count(at.of(Kind.JOINS));
            if (live > 0 && !deployment.stores().containsValue(at.store())) {
                throw stranded(live, at.store(), "no locality is there any more");
            }
            if (!at.of(Kind.DEAD).isEmpty()
                    && !all(Kind.KEYS).isEmpty()
                    && !deployment.stores().containsValue(at.store())) {
                throw new RunFailure(
                        "no locality is in " + at.store().address() + " any more, but its dead letters may hold keys."
                                + " Give the --site flags of the last run until they are retried or dropped");
            }
            if (!at.of(Kind.CALLING).isEmpty() && !at.store().equals(deployment.store(Sites.DEFAULT))) {
                throw stranded(count(at.of(Kind.CALLING)), at.store(), "calls are made from the default store only");
            }
            Stream.concat(at.of(Kind.WAITING).stream(), at.of(Kind.JOINS).stream())
                    .forEach(tally -> requireSpaceStays(deployment, at.store(), tally));
            for (InstanceCount tally : at.of(Kind.KEYS)) {
                requireKeysStay(deployment, at.store(), tally);
            }
        }
    }

    private static void requireKeysStay(Deployment deployment, Store store, InstanceCount keys) {
        ProgramText text = deployment.texts().get(keys.text());
        Space source = text.source(text.at(keys.position()));
        Store now = deployment.store(Plan.siteOf(source, deployment.plan().placement()));
        if (!now.equals(store)) {
            throw new RunFailure(
                    source.name() + " is now in " + now.address() + ", but " + store.address()
                            + " has keys of its triggers in use, and the tuples that are held for them."
                            + " Give the --site flags of the last run until their instances have ended, and their dead letters are retried or dropped");
        }
    }

    /** Waiters whose place is a variable may be at any space, so their queues tell which. */
    private static void requireSpaceStays(Deployment deployment, Store store, InstanceCount waiting) {
        ProgramText text = deployment.texts().get(waiting.text());
        for (Step await : text.awaits(text.at(waiting.position()))) {
            requireSpaceStays(deployment, store, waiting, text, (Op.Await) await.op());
        }
    }

    private static void requireSpaceStays(
            Deployment deployment, Store store, InstanceCount waiting, ProgramText text, Op.Await await) {
        for (Space space : text.possibleSpaces(await.place())) {
            Store now = deployment.store(Plan.siteOf(space, deployment.plan().placement()));
            long queue = WaitQueues.queueId(waiting.program(), space, SpaceRef.shapeIn(space, await.template()));
            if (!now.equals(store)
                    && store.read(transaction -> transaction.waiters().any(queue))) {
                String name = space.equals(Space.FRESH) ? "their fresh space" : space.name();
                throw stranded(waiting.count(), store, name + " is now in " + now.address());
            }
        }
    }

    private static RunFailure stranded(long count, Store store, String change) {
        return new RunFailure(
                instances(count) + " in " + store.address() + " would never go on, because " + change
                        + ". Give the --site flags of the last run; to give the instances up, cancel them with `klaim waiting` first");
    }

    /** Tells what is there, and how much of it runs an older text. */
    void announce(ProgramTexts texts, Observer observer) {
        ProgramText newest = texts.newest();
        List<String> found = new ArrayList<>();
        describe(found, all(Kind.WAITING), "waiting", newest);
        describe(found, all(Kind.CALLING), "calling a service", newest);
        describe(found, all(Kind.READY), "ready to go on", newest);
        describe(found, all(Kind.DEAD), "dead", newest);
        if (!found.isEmpty()) {
            observer.notice("found " + String.join(", ", found));
        }
        all(Kind.KEYS).stream()
                .map(keys -> texts.get(keys.text()).at(keys.position()))
                .filter(head -> newest
                        .triggerHeads(((Op.Await) head.op()).place().name())
                        .stream()
                        .noneMatch(now -> now.source().equals(head.source())))
                .map(Step::source)
                .distinct()
                .forEach(head -> observer.notice("keys of the old `" + head
                        + "` are still in use; a new tuple waits for them only if its key is equal"));
    }

    private static void describe(List<String> found, List<InstanceCount> tallies, String state, ProgramText newest) {
        long older = count(tallies.stream()
                .filter(tally -> !tally.text().equals(newest.id()))
                .toList());
        if (!tallies.isEmpty()) {
            found.add(instances(count(tallies)) + " " + state + (older > 0 ? " (" + older + " on an older text)" : ""));
        }
    }

    private static String instances(long count) {
        return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? "instance" : "instances");
    }

    private static long count(List<InstanceCount> tallies) {
        return tallies.stream().mapToLong(InstanceCount::count).sum();
    }

    private List<InstanceCount> all(Kind kind) {
        return stores.stream().flatMap(at -> at.of(kind).stream()).toList();
    }
}
