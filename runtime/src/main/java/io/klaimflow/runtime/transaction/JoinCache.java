package io.klaimflow.runtime.transaction;

import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Joining;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.store.Joins;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The joins of one store as a transaction sees them. One that begins and ends in the transaction is never stored. */
public final class JoinCache {
    /** What a join is taken to hold besides its instance. It is given back when the join ends. */
    private static final long JOIN_BYTES = 4L * TransactionBudget.ENTRY_BYTES;

    public static final class Join {
        public final long id;

        /** That of the instance that rests here. */
        public final @Nullable Parent parent;

        private final @Nullable StoredInstance stored;
        private @Nullable Instance instance;
        private InstanceState state;
        private long running;
        private boolean changed;

        private Join(Joins.Join row) {
            this.id = row.id();
            this.stored = row.instance();
            this.parent = row.instance().parent();
            this.state = row.instance().state();
            this.running = row.running();
        }

        private Join(long id, Instance instance) {
            this.id = id;
            this.stored = null;
            this.instance = instance;
            this.parent = instance.parent;
            this.state = instance.state;
            this.running = 1;
        }

        /** If not, it only counts the instances of a fork for their parent in another database. */
        public boolean isBlock() {
            return state instanceof Joining;
        }

        /** Of a block. */
        public Joining joining() {
            return (Joining) state;
        }

        public void set(Joining newState) {
            state = newState;
            changed = true;
        }

        public void countChild() {
            running++;
            changed = true;
        }

        public boolean hasOneChild() {
            return running == 1;
        }
    }

    private final Joins store;
    private final StageSetup setup;
    private final SharedValues values;
    private final TransactionBudget budget;

    /** Empty for one that the store does not have. */
    private final Map<Long, Optional<Join>> known = new LinkedHashMap<>();

    private final Set<Long> expected = new LinkedHashSet<>();
    private final List<Long> ended = new ArrayList<>();
    private final List<Join> unseen = new ArrayList<>();

    public JoinCache(Joins store, StageSetup setup, SharedValues values, TransactionBudget budget) {
        this.store = store;
        this.setup = setup;
        this.values = values;
        this.budget = budget;
    }

    /** Says that the parent's joins may be needed, so that all such are read with one query. */
    public void expect(@Nullable Parent parent) {
        if (parent != null && parent.store() != null) {
            expect(parent.store(), parent.id());
            Nesting.Guard guard = parent.nesting().guard();
            if (guard != null) {
                expect(guard.store(), guard.id());
            }
        }
    }

    private void expect(String storeId, long id) {
        if (!known.containsKey(id) && setup.stage().wayToStore(storeId) == StageRouter.Way.HERE) {
            expected.add(id);
        }
    }

    public boolean isHere(String storeId, long id) {
        return known.containsKey(id) || setup.stage().wayToStore(storeId) == StageRouter.Way.HERE;
    }

    /** Null if it has ended, or was lost in a gap. */
    public @Nullable Join get(long id) {
        if (!known.containsKey(id)) {
            expected.add(id);
            List<Long> asked = List.copyOf(expected);
            expected.clear();
            asked.forEach(each -> known.put(each, Optional.empty()));
            for (Joins.Join row : store.find(asked)) {
                Join join = new Join(row);
                budget.hold(JOIN_BYTES + 2L * row.instance().bindings().length());
                known.put(row.id(), Optional.of(join));
                unseen.add(join);
            }
            unseen.forEach(join -> expect(join.parent));
        }
        return Objects.requireNonNull(known.get(id)).orElse(null);
    }

    /** Hands over the stored joins that have been read since the last call, and have not ended. */
    public List<Join> takeNewlyRead() {
        List<Join> taken = unseen.stream().filter(join -> join.running > 0).toList();
        unseen.clear();
        return taken;
    }

    /** Lets the instance rest until its one child, and those that are counted later, have ended. */
    public void add(long id, Instance resting) {
        budget.hold(JOIN_BYTES);
        known.put(id, Optional.of(new Join(id, resting)));
    }

    public Instance instance(Join join) {
        if (join.instance == null) {
            StoredInstance stored = Objects.requireNonNull(join.stored);
            join.instance = Instance.restore(stored, setup.texts().get(stored.text()), values);
        }
        return join.instance;
    }

    /** Counts a child's end. After the last it gives the instance, in the state that the ends have come to. */
    public @Nullable Instance endChild(Join join, Ended end) {
        join.state = join.state instanceof Joining joining ? joining.after(end) : ((Ended) join.state).and(end);
        join.changed = true;
        if (--join.running > 0) {
            return null;
        }
        Instance instance = instance(join);
        instance.state = join.state;
        if (join.stored == null) {
            known.remove(join.id);
            budget.hold(-JOIN_BYTES);
        } else {
            known.put(join.id, Optional.empty());
            ended.add(join.id);
            values.release(join.stored);
            setup.listener().resumed(instance);
        }
        return instance;
    }

    /** @param rest gives the row of an instance that has come to rest */
    public void write(Joins into, Function<Instance, StoredInstance> rest) {
        List<Long> removed = new ArrayList<>(ended);
        List<Joins.Join> added = new ArrayList<>();
        known.values().stream().flatMap(Optional::stream).forEach(join -> {
            if (join.stored == null) {
                instance(join).state = join.state;
                added.add(new Joins.Join(join.id, rest.apply(instance(join)), join.running));
            } else if (join.changed) {
                removed.add(join.id);
                added.add(new Joins.Join(join.id, join.stored.with(join.state), join.running));
            }
        });
        into.replace(setup.program(), removed, added);
    }
}
