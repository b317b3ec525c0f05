package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.KeyedActions;
import io.klaimflow.runtime.program.ResourceAccess;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.program.StepNode;
import io.klaimflow.runtime.store.Buckets;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.LockSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What one stage must lock. Claims and {@code out}s share their localities, so that they cannot come between the actions of a turn
 * that looks into one. A transaction is <em>confined</em> if it runs only instances whose keys are in its lane's {@link Buckets}.
 * It then locks only those buckets of the keys, and of each locality that it uses by that key alone.
 */
public final class StageLocks {
    private final Plan plan;
    private final StepGraph graph;
    private final Flow flow;
    private final StageRouter stage;
    private final List<StepNode> actions;
    private final boolean hasJoins;
    private final KeyedActions keyed;

    StageLocks(Plan plan, StepGraph graph, Flow flow, StageRouter stage, List<StepNode> actions, boolean hasJoins) {
        this.plan = plan;
        this.graph = graph;
        this.flow = flow;
        this.stage = stage;
        this.actions = actions;
        this.hasJoins = hasJoins;
        this.keyed = new KeyedActions(graph.texts().newest());
    }

    /** Whether each lane of this resume flow can wake the waiters of its own buckets, since all of them wait by their keys. */
    public boolean wakesByKey() {
        List<Step> awaits = graph.nodes().stream()
                .filter(node -> !node.beginsTrigger()
                        && node.step().op() instanceof Op.Await await
                        && node.text().possibleSpaces(await.place()).stream().anyMatch(Space::isSql))
                .map(StepNode::step)
                .toList();
        return flow.kind() == Flow.Kind.RESUME
                && flow.lanes() > 1
                && flow.stages().size() == 1
                && !hasJoins
                && !awaits.isEmpty()
                && awaits.stream().allMatch(keyed::contains);
    }

    /** Whether the batches that come to this later stage are all confined. Only an older text's keys can be in any bucket. */
    public boolean getsConfinedBatches() {
        return stage.keyLanes() > 1 && graph.texts().all().size() == 1;
    }

    public LockSet of(int lane, boolean confined) {
        LockSet locks = new LockSet(Buckets.ofLane(lane, flow.lanes()));
        boolean resumes = flow.kind() == Flow.Kind.RESUME;
        addLocalities(locks, confined && resumes ? afterWaits() : actions, confined);
        if (!stage.isTransactional()) {
            return locks;
        }
        // The joins of one tuple concern only its lane, until one of their children has paused.
        if (hasJoins) {
            locks.add(new LockSet.OfJoins(plan.program()), resumes ? LockSet.Mode.EXCLUSIVE : LockSet.Mode.SHARED);
        }
        boolean touchesAnyKey = !confined && (resumes || (stage.index() == 0 && lane == 0));
        for (String locality : graph.texts().keyedLocalities()) {
            if (resumes || locality.equals(flow.locality())) {
                locks.add(
                        new LockSet.OfKeys(new Keys.Owner(plan.program(), locality)),
                        touchesAnyKey ? LockSet.Mode.EXCLUSIVE : confined ? LockSet.Mode.BUCKETS : LockSet.Mode.SHARED);
            }
        }
        return locks;
    }

    private List<StepNode> afterWaits() {
        Set<StepNode> reached = StepGraph.reach(
                actions.stream()
                        .filter(node -> !node.text().awaits(node.step()).isEmpty())
                        .toList(),
                node -> true);
        return actions.stream().filter(reached::contains).toList();
    }

    private void addLocalities(LockSet locks, List<StepNode> nodes, boolean confined) {
        Set<String> lookedInto = nodes.stream()
                .filter(node -> !node.beginsTrigger())
                .flatMap(graph::accessesOfAction)
                .filter(access -> !(access.node().step().op() instanceof Op.Out))
                .map(ResourceAccess::resource)
                .collect(Collectors.toSet());
        for (StepNode node : nodes) {
            if (confined && node.beginsTrigger()) {
                // Its tuple has been claimed by an earlier transaction.
                continue;
            }
            boolean looks = !node.beginsTrigger() && !(node.step().op() instanceof Op.Out);
            for (Step step : node.text().actionSteps(node.step())) {
                for (Space space : node.text().possibleSpaces(((Op.Located) step.op()).place())) {
                    if (space.isStored() && stage.holds(space)) {
                        boolean byKey = confined && keyed.contains(step) && lookedInto.contains(graph.resource(space));
                        boolean whole = looks && !(confined && step.op() instanceof Op.Out);
                        locks.add(
                                space.isSql() ? new LockSet.OfSpace(space) : new LockSet.OfTable(stage.table(space)),
                                byKey ? LockSet.Mode.BUCKETS : whole ? LockSet.Mode.EXCLUSIVE : LockSet.Mode.SHARED);
                    }
                }
            }
        }
    }
}
