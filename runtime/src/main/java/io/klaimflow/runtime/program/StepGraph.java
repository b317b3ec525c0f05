package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.runtime.model.Space;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The steps of all of a program's texts as one graph, whose paths are what an instance can do in one turn. */
public final class StepGraph {
    private final ProgramTexts texts;
    private final Function<Space, String> sites;
    private final Map<String, String> tables;
    private final List<StepNode> nodes = new ArrayList<>();
    private final IdentityHashMap<Step, StepNode> byStep = new IdentityHashMap<>();

    /** The resources that some action looks into, and whether every such action gives a value for the first field. */
    private final Map<String, Boolean> lookedInto = new HashMap<>();

    private final Map<String, Set<Space>> spellings = new HashMap<>();

    /** @param tables the name of the user's table behind each locality of that kind */
    public StepGraph(ProgramTexts texts, Function<Space, String> sites, Map<String, String> tables) {
        this.texts = texts;
        this.sites = sites;
        this.tables = tables;
        texts.all().forEach(this::addNodes);
        nodes.forEach(this::link);
        BlockExits.link(this);
        nodes.forEach(this::noteLookUp);
        nodes.forEach(this::addAccesses);
    }

    public ProgramTexts texts() {
        return texts;
    }

    public List<StepNode> nodes() {
        return nodes;
    }

    public StepNode node(Step step) {
        return Objects.requireNonNull(byStep.get(step));
    }

    /** The nodes that can be reached from these through admitted ones, in the order in which they are found. */
    public static Set<StepNode> reach(Collection<StepNode> from, Predicate<StepNode> admitted) {
        return reach(from, admitted, StepNode::followers);
    }

    public static Set<StepNode> reach(
            Collection<StepNode> from, Predicate<StepNode> admitted, Function<StepNode, List<StepNode>> edges) {
        Set<StepNode> reached = new LinkedHashSet<>();
        Deque<StepNode> open = new ArrayDeque<>(from);
        while (!open.isEmpty()) {
            StepNode node = open.remove();
            if (!reached.contains(node) && admitted.test(node)) {
                reached.add(node);
                open.addAll(edges.apply(node));
            }
        }
        return reached;
    }

    /** Those of all the actions that the node stands for. */
    public Stream<ResourceAccess> accessesOfAction(StepNode action) {
        return action.text().actionSteps(action.step()).stream().flatMap(step -> node(step).accesses.stream());
    }

    /** What can come next in this turn or in the instance's next. */
    public List<StepNode> followersThroughPauses(StepNode node) {
        return Stream.concat(
                        node.followers.stream(),
                        node.step().op().successors().stream()
                                .filter(next -> next != Step.END)
                                .map(next -> node(node.text().step(next))))
                .toList();
    }

    /**
     * Two names of one table have one resource. Only the database could tell two tables of one name in different schemas
     * apart, so they have one too, which costs speed at worst.
     */
    public String resource(Space space) {
        if (!space.isUserTable()) {
            return space.name();
        }
        String table = tables.getOrDefault(space.name(), space.name());
        return sites.apply(space) + " table "
                + table.substring(table.lastIndexOf('.') + 1).replace("\"", "").toLowerCase(Locale.ROOT);
    }

    private void addNodes(ProgramText text) {
        text.program().procs().forEach(proc -> addProcess(text, text.steps(proc.entry(), proc.last())));
        text.program().processes().forEach(process -> addProcess(text, text.steps(process.entry(), process.last())));
        text.triggerHeads().forEach(head -> node(head).beginsTrigger = true);
    }

    private void addProcess(ProgramText text, List<Step> steps) {
        int process = nodes.size();
        Set<Integer> spokenFor = new HashSet<>();
        for (Step step : steps) {
            StepNode node = new StepNode(text, step, process);
            nodes.add(node);
            byStep.put(step, node);
            // A nested block has some of the outer one's actions; a block in the body of an eval has none of them.
            List<Integer> actions =
                    text.actionSteps(step).stream().map(Step::index).toList();
            if (!actions.isEmpty() && !spokenFor.contains(actions.get(0))) {
                spokenFor.addAll(actions);
                node.sites = text.anchor(step).map(text::possibleSpaces).orElse(List.of(Space.FRESH)).stream()
                        .map(sites)
                        .distinct()
                        .toList();
            }
        }
    }

    private void link(StepNode node) {
        Step step = node.step();
        List<Integer> next = new ArrayList<>();
        if (step.op() instanceof Op.Join join) {
            // Only its children lead on to its exits.
            next.add(join.body());
        } else if (!(step.op() instanceof Op.Sleep)
                && node.text().destination(step, Locality.Service.class).isEmpty()) {
            next.addAll(step.op().successors());
        }
        if (step.handler() != null) {
            next.add(step.handler().next());
        }
        next.stream()
                .filter(index -> index != Step.END)
                .forEach(index -> node.followers.add(node(node.text().step(index))));
        if (step.op() instanceof Op.Call call) {
            ProgramTexts.Callee callee = texts.callee(call);
            if (callee.proc().entry() != Step.END) {
                node.followers.add(node(callee.text().step(callee.proc().entry())));
            }
        }
    }

    private void noteLookUp(StepNode node) {
        for (Space space : spaces(node)) {
            spellings
                    .computeIfAbsent(resource(space), unused -> new HashSet<>())
                    .add(space);
            // A trigger takes a space's oldest tuple, which no later one can displace. A queue goes by its primary key.
            if (node.step().op() instanceof Op.Lookup lookup && (!node.beginsTrigger || space.isUserTable())) {
                lookedInto.merge(resource(space), firstField(lookup) != null, Boolean::logicalAnd);
            }
        }
    }

    private void addAccesses(StepNode node) {
        for (Space space : spaces(node)) {
            Op.Located action = (Op.Located) node.step().op();
            String resource = resource(space);
            List<String> keys = space.kind() instanceof Locality.Table table ? table.keys() : List.of();
            ResourceAccess.Kind kind;
            if (action instanceof Op.Lookup lookup && !(action instanceof Op.Update)) {
                kind = lookup.takes() ? ResourceAccess.Kind.TAKE : ResourceAccess.Kind.READ;
            } else if (space.kind() instanceof Locality.Kafka) {
                kind = ResourceAccess.Kind.PUBLISH;
            } else if (!keys.isEmpty()) {
                kind = ResourceAccess.Kind.UPSERT;
            } else {
                kind = lookedInto.containsKey(resource) ? ResourceAccess.Kind.INSERT : ResourceAccess.Kind.APPEND;
            }
            // The later rounds of a loop use the values that its template had at the start.
            boolean separable = !(action instanceof Op.Scan scan && scan.kind() == Op.Scan.Kind.REPEAT)
                    && lookedInto.getOrDefault(resource, true)
                    && Objects.requireNonNull(spellings.get(resource)).size() == 1
                    && (!(space.kind() instanceof Locality.Table table)
                            || keys.isEmpty()
                            || keys.contains(table.columns().get(0)));
            node.accesses.add(new ResourceAccess(
                    node, resource, sites.apply(space), kind, separable ? firstField(action) : null));
        }
    }

    /** A call of a service ends the turn, and a tick or a record is not taken from anybody, so neither conflicts with anything. */
    private static List<Space> spaces(StepNode node) {
        if (!(node.step().op() instanceof Op.Located action)) {
            return List.of();
        }
        return node.text().possibleSpaces(action.place()).stream()
                .filter(space ->
                        space.isStored() || (space.kind() instanceof Locality.Kafka && action instanceof Op.Out))
                .toList();
    }

    static @Nullable Expression firstField(Op.Located action) {
        return action instanceof Op.Lookup lookup
                        && lookup.template().shape().rules().get(0) != FieldRule.ACTUAL
                ? null
                : action.expressions().get(0);
    }
}
