package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.UserTable;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ResourceAccess;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.program.StepNode;
import io.klaimflow.runtime.site.Sites;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One stage's view of its flow: where each action is run, and what the stage must lock. One thread at a time uses it. */
public final class StageRouter {
    public enum Way {
        HERE,
        /** On with the batch, to a later stage or round a circular flow again. */
        ONWARD,
        /** To the ready queue, because the flow has no stage for it. */
        NOWHERE
    }

    /** The way, and whether the stage that has the action needs its arguments evaluated beforehand. */
    public record Route(Way way, boolean journalsArguments) {
        public static final Route HERE = new Route(Way.HERE, false);
    }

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
    private final StageReach reach;
    private final boolean hasJoins;
    private final List<StepNode> actions;
    private final Set<String> changedTables;
    private final int keyLanes;

    public StageRouter(Plan plan, StepGraph graph, Flow flow, int index) {
        this.plan = plan;
        this.graph = graph;
        this.flow = flow;
        this.index = index;
        this.stage = flow.stages().get(index);
        this.reach = new StageReach(graph, stage.site(), this::runs);
        for (int i = 0; i < flow.stages().size(); i++) {
            Stage other = flow.stages().get(i);
            for (Stage.Action action : other.actions()) {
                listed.computeIfAbsent(new Spot(action.position(), other.site()), unused -> new ArrayList<>())
                        .add(i);
            }
        }
        ProgramText newest = graph.texts().newest();
        // A source that wakes waiters looks into whatever they wait on.
        boolean runsAny = (stage.general() && stage.topic() == null) || (flow.kind() == Flow.Kind.RESUME && index == 0);
        List<StepNode> joins = joins(graph, flow);
        this.hasJoins = !joins.isEmpty();
        Stream<StepNode> own = runsAny
                ? graph.nodes().stream().filter(node -> node.sites().contains(stage.site()) && !node.beginsTrigger())
                : stage.actions().stream().map(action -> graph.node(newest.at(action.position())));
        // An instance that is about to pause looks for the tuples of until in whichever stage it comes to first.
        Stream<StepNode> untils = joins.stream()
                .filter(node -> stage.isTransactional() && node.sites().contains(stage.site()));
        this.actions = Stream.concat(own, untils).distinct().toList();
        this.changedTables = actions.stream()
                .filter(node -> !node.beginsTrigger())
                .flatMap(graph::accessesOfAction)
                .filter(access ->
                        access.kind() == ResourceAccess.Kind.UPSERT || access.kind() == ResourceAccess.Kind.TAKE)
                .map(ResourceAccess::resource)
                .collect(Collectors.toSet());
        this.keyLanes = flow.locality() != null && newest.hasKeys(flow.locality()) ? flow.lanes() : 1;
    }

    /** The blocks that the flow's instances can begin or be in. */
    private static List<StepNode> joins(StepGraph graph, Flow flow) {
        ProgramText newest = graph.texts().newest();
        Collection<StepNode> reached = flow.kind() == Flow.Kind.RESUME
                ? graph.nodes()
                : StepGraph.reach(
                        flow.source().actions().stream()
                                .map(action -> graph.node(newest.at(action.position())))
                                .toList(),
                        node -> true);
        return reached.stream()
                .filter(node -> node.step().op() instanceof Op.Join join && !join.isTail())
                .toList();
    }

    /**
     * The route of the instance's step. One that any stage could take is {@link Route#HERE}.
     *
     * @throws Failure if the step's place is a variable that names no space
     */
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

    private Routing routing(ProgramText text, Step step) {
        if (text.actions(step).isEmpty()) {
            return new Routing(null, Route.HERE);
        }
        Place anchor = text.anchor(step).orElse(null);
        return anchor instanceof Place.Named
                ? new Routing(
                        null, route(text, step, text.possibleSpaces(anchor).get(0)))
                : new Routing(anchor, route(text, step, Space.FRESH));
    }

    private Route route(ProgramText text, Step step, Space space) {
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

    /** Whether the stage can go on with an instance that another transaction has left. */
    public boolean isFor(Instance instance) {
        Way ofMessage = wayOfMessage(instance);
        if (ofMessage != null) {
            return ofMessage == Way.HERE;
        } else if (instance.state instanceof InstanceState.Claimed) {
            return index == 0;
        } else if (instance.state instanceof InstanceState.Spawned) {
            return isTransactional();
        } else if (!goesByStep(instance)) {
            return isTransactional() && instance.visits.stage() == index;
        }
        try {
            Route route = route(instance);
            boolean unprepared = route.journalsArguments() && !(instance.state instanceof InstanceState.Evaluated);
            return unprepared ? isTransactional() : route.way() == Way.HERE;
        } catch (Failure failure) {
            // The step itself reports it.
            return isTransactional();
        }
    }

    /** Whether the instance has to be where its step acts. */
    public boolean goesByStep(Instance instance) {
        return !(instance.state instanceof InstanceState.Joined)
                && !instance.text.actionSteps(instance.step).isEmpty();
    }

    /** The way of what goes by its state and not by its step; null for all else. */
    public @Nullable Way wayOfMessage(Instance instance) {
        if (instance.state instanceof Ended) {
            return instance.parent == null ? wayToSite(stage.site()) : wayTo(instance.parent);
        }
        String store = instance.state.boundFor();
        return store == null ? null : wayToStore(store);
    }

    /** The way to the row that counts an instance. */
    public Way wayTo(Parent parent) {
        return parent.store() == null
                ? wayToSite(plan.placement().getOrDefault(parent.locality(), Sites.DEFAULT))
                : wayToStore(parent.store());
    }

    /** A row in a store that the plan lacks is lost, and any stage can find that out. */
    public Way wayToStore(String store) {
        for (Map.Entry<String, Plan.Site> site : plan.sites().entrySet()) {
            if (site.getValue().store().equals(store)) {
                return wayToSite(site.getKey());
            }
        }
        return wayToSite(stage.site());
    }

    /** The ids of the plan's stores, this stage's aside. */
    public List<String> otherStores() {
        return plan.sites().values().stream()
                .map(Plan.Site::store)
                .filter(other -> !other.equals(store()))
                .distinct()
                .toList();
    }

    private Way wayToSite(String site) {
        if (site.equals(stage.site()) && stage.isTransactional()) {
            return Way.HERE;
        }
        return flow.circular()
                        && flow.stages().stream()
                                .anyMatch(other -> other.site().equals(site) && other.isTransactional())
                ? Way.ONWARD
                : Way.NOWHERE;
    }

    public StageReach reach() {
        return reach;
    }

    private boolean runs(StepNode action) {
        ProgramText text = action.text();
        return text.anchor(action.step()).map(text::possibleSpaces).orElse(List.of(Space.FRESH)).stream()
                .map(space -> route(text, action.step(), space))
                .anyMatch(route -> route.way() == Way.HERE && !route.journalsArguments());
    }

    /** The stage's place in its flow. The source's is 0. */
    public int index() {
        return index;
    }

    public String site() {
        return stage.site();
    }

    /** The id of the site's store. */
    public String store() {
        return Objects.requireNonNull(plan.sites().get(stage.site())).store();
    }

    /** Whether instances that the flow's last stage leaves unfinished go to its source again. */
    public boolean isCircular() {
        return flow.circular();
    }

    public boolean isLast() {
        return index == flow.stages().size() - 1;
    }

    /** Whether the stage runs whole stretches in one transaction, unlike one that writes to a topic or has a weaker guarantee. */
    public boolean isTransactional() {
        return stage.isTransactional();
    }

    /** Whether the table is at this stage's site. */
    public boolean holds(Space space) {
        return Plan.siteOf(space, plan.placement()).equals(stage.site());
    }

    /** The user's table that a locality of that kind stands for. */
    public UserTable table(Space space) {
        return plan.table(space);
    }

    /** Whether this stage may update or delete rows of that table. */
    public boolean changesRows(Space table) {
        return changedTables.contains(graph.resource(table));
    }

    /** How many lanes the flow's keys are spread over. */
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

    public StageLocks locks() {
        return new StageLocks(plan, graph, flow, this, actions, hasJoins);
    }
}
