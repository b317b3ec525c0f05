package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.EvaluationContext;
import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.RoundLimit;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SiteVisits;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.program.ReachableAccesses;
import io.klaimflow.runtime.program.ResourceAccess;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.program.StepNode;
import io.klaimflow.runtime.transaction.StageSetup;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an instance from overtaking an earlier one in a way that shows. It hears of each instance that is left to a later
 * transaction, notes all that this may still do before it pauses, and blocks those whose actions here would conflict with that.
 */
public final class OrderGuard {
    /** The keys of some accesses to one resource. */
    private static final class KeySet {
        private final Set<Value> known = new HashSet<>();
        private boolean anyUnknown;

        void add(@Nullable Value key) {
            if (key == null) {
                anyUnknown = true;
            } else {
                known.add(key);
            }
        }

        boolean mayHold(@Nullable Value key) {
            return anyUnknown || (key == null ? !known.isEmpty() : known.contains(key));
        }
    }

    /** What earlier instances may still do to one resource. */
    private static final class Pending {
        final KeySet reads = new KeySet();
        final KeySet changes = new KeySet();
        int firstAddingVisit = Integer.MAX_VALUE;
    }

    private final StageRouter stage;
    private final StepGraph graph;
    private final EvaluationContext ambient;
    private final Map<String, Pending> pending = new HashMap<>();
    private final Set<List<String>> keysInFlight = new HashSet<>();
    private final Set<Long> guardsInFlight = new HashSet<>();

    public OrderGuard(StageSetup setup) {
        this.stage = setup.stage();
        this.graph = setup.graph();
        this.ambient = setup.ambient();
    }

    /** The instance goes on in a later transaction. */
    public void note(Instance instance) {
        if (!instance.state.isInstance()) {
            return;
        }
        if (instance.parent != null && instance.parent.hasKey()) {
            keysInFlight.add(List.of(instance.parent.locality(), instance.parent.key()));
        }
        Nesting.Guard guard = instance.nesting().guard();
        if (guard != null) {
            guardsInFlight.add(guard.root());
        }
        ReachableAccesses future = stage.reach().future(instance.step, instance.state);
        SiteVisits visits = visitsAtStep(instance);
        future.uses().forEach(use -> note(use.access(), key(use, instance), visits));
    }

    /** An instance that is on its way to an action in another database comes back to this one on a later visit. */
    private SiteVisits visitsAtStep(Instance instance) {
        List<String> sites = graph.node(instance.step).sites();
        return instance.state instanceof InstanceState.Ready && sites.size() == 1
                ? instance.visits.arriveAt(sites.get(0))
                : instance.visits;
    }

    /** Whether an instance that could yet fail, and cancel the guard by that, goes on in a later transaction. */
    boolean mayYetCancel(Nesting.Guard guard) {
        return guardsInFlight.contains(guard.root());
    }

    /** The instance takes its step in this transaction, and goes on in a later one. */
    public void noteAfterStep(Instance instance) {
        for (StepNode next : graph.node(instance.step).followers()) {
            // A handler has bound names that the frame lacks.
            boolean sameBindings = instance.step.handler() == null;
            stage.reach()
                    .future(next.step(), InstanceState.Ready.INSTANCE)
                    .uses()
                    .forEach(use -> note(use.access(), sameBindings ? key(use, instance) : null, instance.visits));
        }
    }

    private void note(ResourceAccess access, @Nullable Value key, SiteVisits visits) {
        Pending on = pending.computeIfAbsent(access.resource(), unused -> new Pending());
        if (access.kind().adds()) {
            on.firstAddingVisit = Math.min(on.firstAddingVisit, visits.nextVisit(access.site()));
        }
        if (access.kind() == ResourceAccess.Kind.READ) {
            on.reads.add(key);
        } else if (access.kind().changes()
                && !(access.kind() == ResourceAccess.Kind.PUBLISH && key instanceof Value.Null)) {
            on.changes.add(key);
        }
    }

    /** Whether the instance must not act in this transaction. */
    public boolean blocks(Instance instance) {
        Parent wanted = instance.state instanceof InstanceState.Claimed ? instance.parent : null;
        // The holder may end without a pause, and on one lane no later tuple may then have gone ahead of this one.
        if (wanted != null
                && stage.keyLanes() == 1
                && keysInFlight.contains(List.of(wanted.locality(), wanted.key()))) {
            return true;
        }
        // An each is judged child by child, since only a child's keys are known.
        if (pending.isEmpty() || !instance.state.isInstance() || instance.state instanceof InstanceState.Forking) {
            return false;
        }
        for (ReachableAccesses.Use use :
                stage.reach().visit(instance.step, instance.state).uses()) {
            Pending on = pending.get(use.access().resource());
            if (on != null && conflicts(use, instance, on)) {
                return true;
            }
        }
        return false;
    }

    private boolean conflicts(ReachableAccesses.Use use, Instance instance, Pending on) {
        ResourceAccess.Kind kind = use.access().kind();
        // What is added on a later visit to a database may land after what later instances add on an earlier one.
        if (kind.adds()
                && on.firstAddingVisit <= instance.visits.nextVisit(use.access().site())) {
            return true;
        }
        Value key = key(use, instance);
        return kind != ResourceAccess.Kind.APPEND
                && (on.changes.mayHold(key) || (kind.changes() && on.reads.mayHold(key)));
    }

    /** Null if it is not known. */
    private @Nullable Value key(ReachableAccesses.Use use, Instance instance) {
        Expression key = use.key();
        try {
            // An instance that has ended, or is on its way to a catch, may lack names that its step has.
            return key == null || key.reads().anyMatch(slot -> instance.frame[slot] == null)
                    ? null
                    : coarsen(key.evaluate(instance.frame, new RoundLimit(ambient)));
        } catch (Failure failure) {
            return null;
        }
    }

    /** A table may take values for equal that the language does not, such as "A" and "a", or "1" and 1. */
    private static @Nullable Value coarsen(Value key) {
        if (key instanceof Value.Str text) {
            String plain = text.value().strip().toLowerCase(Locale.ROOT);
            return plain.matches("[+-]?[0-9]{1,18}") ? Value.Num.of(Long.parseLong(plain)) : new Value.Str(plain);
        }
        return key;
    }
}
