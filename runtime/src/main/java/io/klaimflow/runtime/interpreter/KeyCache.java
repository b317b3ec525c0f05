package io.klaimflow.runtime.interpreter;

import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.store.Keys;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code by} as one transaction sees them: who holds each, and what is held behind it. A key counts the instances
 * that hold it. Those of a fork in another database are counted by a join there, so that no count ever has to be raised from afar.
 */
final class KeyCache {
    static final class Key {
        final String locality;
        final String name;
        private final OptionalLong row;
        String text;
        int position;
        private long holder;
        private long running;

        /** The tuples that were held before this transaction, and still are. */
        long storedHeld;

        private long newlyHeld;
        private boolean changed;

        private Key(String locality, Keys.Key key, OptionalLong row) {
            this.locality = locality;
            this.name = key.key();
            this.row = row;
            this.text = key.text();
            this.position = key.position();
            this.holder = key.holder();
            this.running = key.running();
            this.storedHeld = key.held();
        }

        boolean isFree() {
            return running == 0;
        }

        private boolean isUnused() {
            return running == 0 && storedHeld + newlyHeld == 0;
        }
    }

    /** The keys of one locality. */
    private static final class Group {
        final Map<String, Key> known = new LinkedHashMap<>();
        final Set<String> expected = new HashSet<>();
        final List<Keys.Held> newlyHeld = new ArrayList<>();
    }

    private final Keys store;
    private final StageSetup setup;
    private final LongSupplier ids;
    private final Map<String, Group> groups = new TreeMap<>();
    private final Map<Long, Keys.Join> joins = new LinkedHashMap<>();
    private final List<Long> storedJoins = new ArrayList<>();
    private final List<Long> startedHeld = new ArrayList<>();

    KeyCache(Keys store, StageSetup setup, LongSupplier ids) {
        this.store = store;
        this.setup = setup;
        this.ids = ids;
    }

    /** Says that the instance's key may be needed, so that all such keys are read with one query. */
    void expect(@Nullable Parent parent) {
        if (parent != null
                && parent.store() == null
                && isHere(parent)
                && !group(parent.locality()).known.containsKey(parent.key())) {
            group(parent.locality()).expected.add(parent.key());
        }
    }

    /** This lane's free keys that have held tuples. */
    List<Key> due(String locality, int lane, int lanes, int limit) {
        return store.due(owner(locality), setup.texts().newest().id(), lane, lanes, limit).stream()
                .map(row -> group(locality)
                        .known
                        .computeIfAbsent(
                                row.key().key(), name -> new Key(locality, row.key(), OptionalLong.of(row.id()))))
                .toList();
    }

    List<Page<Keys.Held>> held(String locality, List<Seek<String>> seeks) {
        return store.held(owner(locality), seeks, TransactionBudget.READ_BYTES);
    }

    /** Takes the oldest held tuple of a free key away. */
    void unhold(Key key, Keys.Held tuple) {
        key.storedHeld--;
        key.changed = true;
        startedHeld.add(tuple.id());
        setup.listener().held(key.locality, tuple.tuple(), -1);
    }

    /**
     * Gives a claimed instance the key that it wants, or else holds its tuple, and says which.
     *
     * @param isOldest whether its tuple has been held, and is ahead of all others that are
     */
    boolean acquire(Instance instance, Parent wanted, boolean isOldest) {
        Key key = key(wanted);
        if (key.isUnused()) {
            key.text = instance.text.id();
            key.position = instance.step.position();
        }
        key.changed = true;
        if (isOldest
                || (key.isUnused()
                        && Keys.slot(key.name) % setup.stage().keyLanes()
                                == setup.lane() % setup.stage().keyLanes())) {
            instance.id = instance.id == 0 ? ids.getAsLong() : instance.id;
            instance.parent = new Parent(key.locality, key.name, instance.id, null);
            key.holder = instance.id;
            key.running = 1;
            return true;
        }
        key.newlyHeld++;
        group(key.locality).newlyHeld.add(new Keys.Held(0, key.name, instance.state.operands()));
        setup.listener().held(key.locality, instance.state.operands(), 1);
        return false;
    }

    /** Counts one more child of the instance. Call it before making the child, since it may change the instance's parent. */
    void fork(Instance instance) {
        Parent parent = instance.parent;
        if (parent != null && !isHere(parent)) {
            Keys.Join join = new Keys.Join(ids.getAsLong(), parent, instance.text.id(), instance.step.position(), 2);
            joins.put(join.id(), join);
            instance.parent = new Parent(
                    parent.locality(), parent.key(), join.id(), setup.stage().store());
        } else if (parent != null) {
            count(parent, 1);
        }
    }

    /** Counts an instance's end, and gives the parent in another database that must hear of it, if there is one. */
    @Nullable
    Parent end(@Nullable Parent parent) {
        while (parent != null && isHere(parent)) {
            parent = count(parent, -1);
        }
        return parent;
    }

    /** Gives the parent of a join that has ended. A row that is gone, or has another holder, was freed by {@code accept-gap}. */
    private @Nullable Parent count(Parent parent, int change) {
        if (parent.store() == null) {
            Key key = key(parent);
            if (key.holder == parent.id() && key.running > 0) {
                key.running += change;
                key.changed = true;
            }
            return null;
        }
        Keys.Join join = joins.computeIfAbsent(parent.id(), id -> {
            storedJoins.add(id);
            return store.join(id).orElse(null);
        });
        if (join == null || join.running() == 0) {
            return null;
        }
        joins.put(
                join.id(),
                new Keys.Join(join.id(), join.parent(), join.text(), join.position(), join.running() + change));
        return join.running() + change == 0 ? join.parent() : null;
    }

    private boolean isHere(Parent parent) {
        return (parent.store() != null && joins.containsKey(parent.id()))
                || setup.stage().wayTo(parent) == StageRouter.Way.HERE;
    }

    private Key key(Parent parent) {
        String locality = parent.locality();
        Group group = group(locality);
        if (!group.known.containsKey(parent.key())) {
            group.expected.add(parent.key());
            store.find(owner(locality), group.expected)
                    .forEach(row -> group.known.putIfAbsent(
                            row.key().key(), new Key(locality, row.key(), OptionalLong.of(row.id()))));
            group.expected.forEach(name -> group.known.computeIfAbsent(
                    name, unused -> new Key(locality, new Keys.Key(name, "", 0, 0, 0, 0), OptionalLong.empty())));
            group.expected.clear();
        }
        return Objects.requireNonNull(group.known.get(parent.key()));
    }

    private Group group(String locality) {
        return groups.computeIfAbsent(locality, unused -> new Group());
    }

    private Keys.Owner owner(String locality) {
        return new Keys.Owner(setup.program(), locality);
    }

    void write(Keys into) {
        groups.forEach((locality, group) -> {
            List<Long> rows = new ArrayList<>();
            List<Keys.Key> keys = new ArrayList<>();
            for (Key key : group.known.values()) {
                if (key.changed) {
                    key.row.ifPresent(rows::add);
                    if (!key.isUnused()) {
                        keys.add(new Keys.Key(
                                key.name,
                                key.text,
                                key.position,
                                key.holder,
                                key.running,
                                key.storedHeld + key.newlyHeld));
                    }
                }
            }
            into.replace(owner(locality), rows, keys);
            into.hold(owner(locality), group.newlyHeld);
        });
        into.removeHeld(startedHeld);
        into.replaceJoins(
                setup.program(),
                storedJoins,
                joins.values().stream().filter(join -> join.running() > 0).toList());
    }
}
