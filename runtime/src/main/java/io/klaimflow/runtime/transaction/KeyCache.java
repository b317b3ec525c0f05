package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.store.Keys;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys of {@code by} as one transaction sees them: who holds each, and what is held behind it. A key counts the instances
 * that hold it.
 */
public final class KeyCache {
    public static final class Key {
        public final String locality;
        public final String name;
        private final OptionalLong row;
        public String text;
        public int position;
        private long holder;
        private long running;

        /** The tuples that were held before this transaction, and still are. */
        public long storedHeld;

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

        public boolean isFree() {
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

    private final List<Long> startedHeld = new ArrayList<>();

    public KeyCache(Keys store, StageSetup setup, LongSupplier ids) {
        this.store = store;
        this.setup = setup;
        this.ids = ids;
    }

    /** Says that the instance's key may be needed, so that all such keys are read with one query. */
    public void expect(@Nullable Parent parent) {
        if (parent != null
                && parent.store() == null
                && setup.stage().wayTo(parent) == StageRouter.Way.HERE
                && !group(parent.locality()).known.containsKey(parent.key())) {
            group(parent.locality()).expected.add(parent.key());
        }
    }

    /** The keys of these rows, as {@link Keys#due} gave them. */
    public List<Key> of(String locality, List<Keys.Row> rows) {
        return rows.stream()
                .map(row -> group(locality)
                        .known
                        .computeIfAbsent(
                                row.key().key(), name -> new Key(locality, row.key(), OptionalLong.of(row.id()))))
                .toList();
    }

    public List<Page<Keys.Held>> held(String locality, List<Seek<String>> seeks) {
        return store.held(owner(locality), seeks, TransactionBudget.READ_BYTES);
    }

    /** Takes the oldest held tuple of a free key away. */
    public void unhold(Key key, Keys.Held tuple) {
        key.storedHeld--;
        key.changed = true;
        startedHeld.add(tuple.id());
        setup.listener().held(key.locality, tuple.tuple(), -1);
    }

    /**
     * Gives a claimed instance the key that it wants, or else holds its tuple, and says which. With several lanes every tuple is held first, so that
     * the one lane that takes them all is soon done with its lock on all keys.
     *
     * @param isOldest whether its tuple has been held, and is ahead of all others that are
     * @param whenHeld gives what a held tuple carries of its history
     */
    public boolean acquire(
            Instance instance, Parent wanted, boolean isOldest, Function<Instance, @Nullable HistoryRef> whenHeld) {
        Key key = key(wanted);
        if (key.isUnused()) {
            key.text = instance.text.id();
            key.position = instance.step.position();
        }
        key.changed = true;
        if (isOldest || (key.isUnused() && setup.stage().keyLanes() == 1)) {
            instance.id = instance.id == 0 ? ids.getAsLong() : instance.id;
            instance.parent = Parent.ofKey(key.locality, key.name, instance.id);
            key.holder = instance.id;
            key.running = 1;
            return true;
        }
        key.newlyHeld++;
        List<Value> tuple = ChangeColumns.toHold(instance.text.source(instance.step), instance.state.operands());
        group(key.locality).newlyHeld.add(new Keys.Held(0, key.name, tuple, whenHeld.apply(instance)));
        setup.listener().held(key.locality, tuple, 1);
        return false;
    }

    /** Counts an instance that begins or ends under the key. One that has another holder was freed by {@code accept-gap}. */
    public void count(Parent parent, int change) {
        Key key = key(parent);
        if (key.holder == parent.id() && key.running > 0) {
            key.running += change;
            key.changed = true;
        }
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

    public void write(Keys into) {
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
            // Keys that were stored together then go as one range.
            Collections.sort(rows);
            into.replace(owner(locality), rows, keys);
            into.hold(owner(locality), group.newlyHeld);
        });
        into.removeHeld(startedHeld);
    }
}
