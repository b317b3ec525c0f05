package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.runtime.Sites;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.machine.StageView;
import io.klaimflow.runtime.program.Access;
import io.klaimflow.runtime.program.Footprint;
import io.klaimflow.runtime.program.Node;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.program.Text;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.LockSet;
import io.klaimflow.runtime.store.Parent;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.UserTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One stage's view of its flow: where each action is run, and what the stage must lock. One thread at a time uses it. */
public final class StageMap implements StageView {
    private record Spot(int position, String site) {}

    /** How a step is routed: by a variable, or always in one way. */
    private record Routing(@Nullable Place variable, Route fixed) {}

    private final Plan plan;
    private final StepGraph graph;
    private final Flow flow;
    private final int index;
    private final Stage stage;
    private final Map<Spot, List<Integer>> listed = new HashMap<>();
    private final IdentityHashMap<Step, Routing> routings = new IdentityHashMap<>();
    private final IdentityHashMap<Step, Footprint> futures = new IdentityHashMap<>();
    private final IdentityHashMap<Step, Footprint> visits = new IdentityHashMap<>();
    private final List<Node> actions;
    private final Set<String> changedTables;
    private final int keyLanes;

    public StageMap(Plan plan, StepGraph graph, Flow flow, int index) {
        this.plan = plan;
        this.graph = graph;
        this.flow = flow;
        this.index = index;
        this.stage = flow.stages().get(index);
        for (int i = 0; i < flow.stages().size(); i++) {
            Stage other = flow.stages().get(i);
            for (Stage.Action action : other.actions()) {
                listed.computeIfAbsent(new Spot(action.position(), other.site()), unused -> new ArrayList<>())
                        .add(i);
            }
        }
        Text newest = graph.texts().newest();
        // A source that wakes waiters looks into whatever they wait on.
        boolean runsAny = (stage.general() && stage.topic() == null) || (flow.kind() == Flow.Kind.RESUME && index == 0);
        this.actions = runsAny
                ? graph.nodes().stream()
                        .filter(node -> node.sites().contains(stage.site()) && !node.beginsTrigger())
                        .toList()
                : stage.actions().stream()
                        .map(action -> graph.node(newest.at(action.position())))
                        .toList();
        this.changedTables = actions.stream()
                .filter(node -> !node.beginsTrigger())
                .flatMap(graph::accessesOfAction)
                .filter(access -> access.kind() == Access.Kind.UPSERT || access.kind() == Access.Kind.TAKE)
                .map(Access::resource)
                .collect(Collectors.toSet());
        this.keyLanes = flow.locality() != null && newest.hasKeys(flow.locality()) ? flow.lanes() : 1;
    }

    @Override
    public Route route(Instance instance) {
        Routing routing = routings.get(instance.step);
        if (routing == null) {
            routing = routing(instance.text, instance.step);
            routings.put(instance.step, routing);
        }
        if (routing.variable() == null) {
            return routing.fixed();
        }
        try {
            return route(
                    instance.text,
                    instance.step,
                    instance.target(routing.variable()).space());
        } catch (Failure failure) {
            // A block may never reach the action with this place, or may catch its failure.
            if (instance.step.op() instanceof Op.Atomic) {
                return routing.fixed();
            }
            throw failure;
        }
    }

    private Routing routing(Text text, Step step) {
        if (text.actions(step).isEmpty()) {
            return new Routing(null, Route.HERE);
        }
        Place anchor = text.anchor(step).orElse(null);
        return anchor instanceof Place.Named
                ? new Routing(
                        null, route(text, step, text.possibleSpaces(anchor).get(0)))
                : new Routing(anchor, route(text, step, Space.FRESH));
    }

    private Route route(Text text, Step step, Space space) {
        String site = Plan.siteOf(space, plan.placement());
        String topic = space.kind() instanceof Locality.Kafka ? space.name() : null;
        List<Integer> owners = text.equals(graph.texts().newest()) ? listed.get(new Spot(step.position(), site)) : null;
        if (owners == null) {
            owners = IntStream.range(0, flow.stages().size())
                    .filter(i -> {
                        Stage other = flow.stages().get(i);
                        return other.general() && other.site().equals(site) && Objects.equals(other.topic(), topic);
                    })
                    .boxed()
                    .toList();
        }
        if (owners.isEmpty()) {
            return new Route(Way.NOWHERE, false);
        }
        Way way = owners.contains(index)
                ? Way.HERE
                : flow.circular() || owners.get(owners.size() - 1) > index ? Way.ONWARD : Way.NOWHERE;
        return new Route(way, !flow.stages().get(owners.get(0)).isTransactional());
    }

    /** A join in a store that the plan lacks is lost, and any stage can find that out. */
    @Override
    public Way wayTo(Parent parent) {
        String site = parent.store() == null
                ? plan.placement().getOrDefault(parent.locality(), Sites.DEFAULT)
                : plan.sites().entrySet().stream()
                        .filter(named -> named.getValue().store().equals(parent.store()))
                        .map(Map.Entry::getKey)
                        .findFirst()
                        .orElse(stage.site());
        if (site.equals(stage.site()) && stage.isTransactional()) {
            return Way.HERE;
        }
        return flow.circular()
                        && flow.stages().stream()
                                .anyMatch(other -> other.site().equals(site) && other.isTransactional())
                ? Way.ONWARD
                : Way.NOWHERE;
    }

    @Override
    public Footprint future(Step step) {
        return futures.computeIfAbsent(step, unused -> Footprint.of(graph.node(step), node -> true));
    }

    @Override
    public Footprint visit(Step step) {
        return visits.computeIfAbsent(step, unused -> {
            Node from = graph.node(step);
            Footprint reachable =
                    Footprint.of(from, node -> node.equals(from) || node.sites().isEmpty() || runs(node));
            return new Footprint(reachable.uses().stream()
                    .filter(use -> use.access().site().equals(stage.site()))
                    .toList());
        });
    }

    private boolean runs(Node action) {
        Text text = action.text();
        return text.anchor(action.step()).map(text::possibleSpaces).orElse(List.of(Space.FRESH)).stream()
                .map(space -> route(text, action.step(), space))
                .anyMatch(route -> route.way() == Way.HERE && !route.journalsArguments());
    }

    @Override
    public int index() {
        return index;
    }

    @Override
    public String site() {
        return stage.site();
    }

    @Override
    public String store() {
        return Objects.requireNonNull(plan.sites().get(stage.site())).store();
    }

    @Override
    public boolean isCircular() {
        return flow.circular();
    }

    @Override
    public boolean isLast() {
        return index == flow.stages().size() - 1;
    }

    @Override
    public boolean isTransactional() {
        return stage.isTransactional();
    }

    @Override
    public boolean holds(Space space) {
        return Plan.siteOf(space, plan.placement()).equals(stage.site());
    }

    @Override
    public UserTable table(Space space) {
        return plan.table(space);
    }

    @Override
    public boolean changesRows(Space table) {
        return changedTables.contains(graph.resource(table));
    }

    @Override
    public int keyLanes() {
        return keyLanes;
    }

    /** Whether a turn in this stage can see, or change, which tuples the locality's triggers take next. */
    public boolean looksInto(Space source) {
        return actions.stream()
                .filter(node -> !node.beginsTrigger())
                .flatMap(graph::accessesOfAction)
                .anyMatch(access -> access.resource().equals(graph.resource(source))
                        && (access.kind().looks() || source.isUserTable()));
    }

    /**
     * Claims and {@code out}s share their localities, so that they cannot come between the actions of a turn that looks into one.
     * A key that is in use concerns only its own lane, so lanes share the keys; whoever may touch any key has them to itself.
     */
    public LockSet locks(int lane) {
        LockSet locks = new LockSet();
        for (Node node : actions) {
            Op op = node.step().op();
            boolean looks = !node.beginsTrigger() && (op instanceof Op.Atomic || op instanceof Op.Lookup);
            node.text().actions(node.step()).stream()
                    .flatMap(action -> node.text().possibleSpaces(action.place()).stream())
                    .filter(space -> space.isStored() && holds(space))
                    .forEach(space -> locks.add(
                            space.isSql() ? new LockSet.OfSpace(space) : new LockSet.OfTable(table(space)),
                            looks ? LockSet.Mode.EXCLUSIVE : LockSet.Mode.SHARED));
        }
        boolean resumes = flow.kind() == Flow.Kind.RESUME;
        for (String locality : graph.texts().keyedLocalities()) {
            if (stage.isTransactional() && (resumes || locality.equals(flow.locality()))) {
                locks.add(
                        new LockSet.OfKeys(new Keys.Owner(plan.program(), locality)),
                        resumes || (index == 0 && lane == 0) ? LockSet.Mode.EXCLUSIVE : LockSet.Mode.SHARED);
            }
        }
        return locks;
    }
}
