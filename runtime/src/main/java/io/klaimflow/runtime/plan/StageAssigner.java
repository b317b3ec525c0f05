package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.runtime.model.Guarantee;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ActionSpans;
import io.klaimflow.runtime.program.ResourceAccess;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.program.StepNode;
import io.klaimflow.runtime.site.Sites;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Deals steps out to the stages of one flow. An action gets a stage on each of its sites that is no earlier than that of any
 * step before it. A stage then also gets each action that can follow one of its own without the instance leaving the database,
 * so that nobody comes between the two.
 */
final class StageAssigner {
    static final int ID_LENGTH = 12;

    /** @param open whether it takes on every action of its site that it can, and not only those that must stay together */
    private record Draft(
            String site,
            Guarantee guarantee,
            boolean general,
            boolean open,
            @Nullable String topic,
            Set<StepNode> actions) {
        boolean isTransactional() {
            return guarantee == Guarantee.EXACTLY_ONCE && topic == null;
        }
    }

    private final String flowId;
    private final StepGraph graph;
    private final ActionSpans spans;
    private final PlanOptions options;
    private final List<Draft> drafts = new ArrayList<>();

    /** The first stage that may have the step. */
    private final Map<StepNode, Integer> earliest = new HashMap<>();

    StageAssigner(String flowId, StepGraph graph, ActionSpans spans, PlanOptions options) {
        this.flowId = flowId;
        this.graph = graph;
        this.spans = spans;
        this.options = options;
    }

    /** A source makes its batch in one transaction, so smaller checkpoints need a stage of their own. */
    private boolean fusesSource() {
        return options.fuse() && options.checkpoint() == PlanOptions.WHOLE_BATCH;
    }

    void beginWith(List<Step> heads) {
        List<StepNode> nodes = heads.stream().map(graph::node).toList();
        boolean open = fusesSource() || (options.fuse() && nodes.stream().anyMatch(spans::contains));
        append(nodes.get(0).sites().get(0), Guarantee.EXACTLY_ONCE, false, open, null)
                .actions()
                .addAll(nodes);
    }

    /** Begins a flow in which any instance can turn up, through a retry or from an older text. */
    void beginAt(String site, Collection<String> allSites) {
        append(site, Guarantee.EXACTLY_ONCE, true, fusesSource(), null);
        allSites.stream()
                .filter(other -> !other.equals(site))
                .forEach(other -> append(other, Guarantee.EXACTLY_ONCE, true, options.fuse(), null));
    }

    void addGeneralTopic(String topic) {
        append(Sites.DEFAULT, Guarantee.EXACTLY_ONCE, true, false, topic);
    }

    /** Adds the stage that sends the requests of these steps. */
    void addCaller(Guarantee guarantee, List<Step> calls) {
        append(Sites.DEFAULT, guarantee, false, false, null)
                .actions()
                .addAll(calls.stream().map(graph::node).toList());
    }

    void add(List<Step> steps) {
        for (Step step : steps) {
            StepNode node = graph.node(step);
            int from = earliest.getOrDefault(node, 0);
            int reached = from;
            for (String site : node.sites()) {
                reached = Math.max(reached, deal(node, site, from));
            }
            // The steps behind a pause count too, so that the plan reads in the order of the text.
            for (StepNode next : graph.followersThroughPauses(node)) {
                earliest.merge(next, reached, Math::max);
            }
        }
        for (Draft draft : drafts) {
            if (draft.isTransactional()) {
                extend(draft);
            }
        }
    }

    private int deal(StepNode node, String site, int from) {
        String topic = topic(node);
        Guarantee guarantee = guarantee(node);
        boolean open = options.fuse() && guarantee == Guarantee.EXACTLY_ONCE && topic == null;
        int stage = from;
        while (stage < drafts.size() && !fits(node, site, stage, from)) {
            stage++;
        }
        if (stage == drafts.size()) {
            append(site, guarantee, false, open, topic);
        }
        drafts.get(stage).actions().add(node);
        return stage;
    }

    private boolean fits(StepNode node, String site, int stage, int from) {
        Draft draft = drafts.get(stage);
        if (stage == from
                ? continuesIn(draft, node) && draft.site().equals(site)
                : draft.open() && draft.site().equals(site) && isFusible(node)) {
            return true;
        }
        // Branches that write to one locality share a stage, or one's tuples would land before the other's.
        return stage > from
                && !draft.general()
                && draft.site().equals(site)
                && draft.guarantee() == guarantee(node)
                && Objects.equals(draft.topic(), topic(node))
                && draft.actions().stream().anyMatch(other -> !Collections.disjoint(resources(other), resources(node)));
    }

    /** Whether an instance that comes to the action in this stage stays there. */
    private boolean continuesIn(Draft draft, StepNode node) {
        return draft.isTransactional()
                && node.sites().contains(draft.site())
                && isFusible(node)
                && (draft.open() || spans.continuesAt(node));
    }

    private boolean isFusible(StepNode node) {
        return topic(node) == null && guarantee(node) == Guarantee.EXACTLY_ONCE;
    }

    private void extend(Draft draft) {
        Set<StepNode> listed =
                drafts.stream().flatMap(other -> other.actions().stream()).collect(Collectors.toSet());
        List<StepNode> seeds = new ArrayList<>(draft.actions());
        if (draft.general()) {
            // It runs what no stage lists, and it wakes a waiter wherever that one's action is listed.
            graph.nodes().stream()
                    .filter(node -> node.text().equals(graph.texts().newest())
                            && node.sites().contains(draft.site())
                            && !node.beginsTrigger())
                    .filter(node -> !listed.contains(node)
                            || !node.text().awaits(node.step()).isEmpty())
                    .forEach(seeds::add);
        }
        StepGraph.reach(
                        seeds.stream()
                                .flatMap(seed -> seed.followers().stream())
                                .toList(),
                        node -> node.sites().isEmpty() || continuesIn(draft, node))
                .stream()
                .filter(listed::contains)
                .forEach(draft.actions()::add);
    }

    private static @Nullable String topic(StepNode node) {
        return node.text()
                .destination(node.step(), Locality.Kafka.class)
                .map(Space::name)
                .orElse(null);
    }

    /** A call is only stored here; its guarantee is about sending it. */
    private Guarantee guarantee(StepNode node) {
        boolean weakens = node.step().op() instanceof Op.Out
                && topic(node) == null
                && !node.accesses().isEmpty()
                && !spans.contains(node);
        return weakens ? options.guarantee() : Guarantee.EXACTLY_ONCE;
    }

    private Set<String> resources(StepNode action) {
        return graph.accessesOfAction(action).map(ResourceAccess::resource).collect(Collectors.toSet());
    }

    private Draft append(String site, Guarantee guarantee, boolean general, boolean open, @Nullable String topic) {
        Draft draft = new Draft(site, guarantee, general, open, topic, new LinkedHashSet<>());
        drafts.add(draft);
        return draft;
    }

    /** Whether batches can simply follow each other: no instance comes back, waits for another, or makes its batch grow. */
    private boolean isPipeline() {
        Draft source = drafts.get(0);
        Set<StepNode> all = StepGraph.reach(source.actions(), node -> true);
        List<StepNode> later = drafts.stream()
                .skip(1)
                .flatMap(draft -> draft.actions().stream())
                .toList();
        Set<StepNode> middle = drafts.subList(1, drafts.size() - 1).stream()
                .flatMap(draft -> draft.actions().stream())
                .collect(Collectors.toSet());
        return !source.general()
                && all.stream()
                        .noneMatch(node -> node.step().op() instanceof Op.Eval
                                || (node.step().op() instanceof Op.Join join && !join.isTail())
                                || (node.step().op() instanceof Op.Await await && await.by() != null))
                && StepGraph.reach(later, node -> true).stream().noneMatch(StepNode::repeats)
                && StepGraph.reach(middle, node -> node.sites().isEmpty() || middle.contains(node)).stream()
                        .allMatch(node -> node.step().op().binds().findAny().isEmpty())
                && !hasConflictAcrossStages();
    }

    private boolean hasConflictAcrossStages() {
        Map<String, Map<Integer, Set<ResourceAccess.Kind>>> kinds = new HashMap<>();
        for (int stage = 0; stage < drafts.size(); stage++) {
            int index = stage;
            Draft draft = drafts.get(stage);
            draft.actions().stream()
                    .flatMap(graph::accessesOfAction)
                    .filter(access -> access.site().equals(draft.site()))
                    .forEach(access -> kinds.computeIfAbsent(access.resource(), unused -> new HashMap<>())
                            // Taking a trigger's tuple is no more affected by what is added later than adding one is.
                            .computeIfAbsent(index, unused -> new HashSet<>())
                            .add(access.node().beginsTrigger() ? ResourceAccess.Kind.APPEND : access.kind()));
        }
        return kinds.values().stream().anyMatch(byStage -> {
            Set<ResourceAccess.Kind> used =
                    byStage.values().stream().flatMap(Set::stream).collect(Collectors.toSet());
            boolean addsOnReturn =
                    used.equals(Set.of(ResourceAccess.Kind.APPEND)) && byStage.size() == 2 && byStage.containsKey(0);
            return byStage.size() > 1 && !used.equals(Set.of(ResourceAccess.Kind.READ)) && !addsOnReturn;
        });
    }

    Flow toFlow(Flow.Kind kind, @Nullable String locality, int lanes) {
        boolean circular = drafts.size() > 1 && !isPipeline();
        Draft source = drafts.get(0);
        Draft last = drafts.get(drafts.size() - 1);
        if (circular && !(last.isTransactional() && last.site().equals(source.site()))) {
            append(source.site(), Guarantee.EXACTLY_ONCE, false, false, null);
        }
        List<Stage> stages = new ArrayList<>();
        for (Draft draft : drafts) {
            List<Stage.Action> actions =
                    draft.actions().stream().map(StageAssigner::action).toList();
            stages.add(new Stage(
                    Hashes.hex(flowId + "\n" + stages.size(), ID_LENGTH),
                    draft.site(),
                    draft.guarantee(),
                    actions,
                    draft.general(),
                    draft.topic()));
        }
        return new Flow(flowId, kind, locality, stages, lanes, circular);
    }

    private static Stage.Action action(StepNode node) {
        Step step = node.step();
        return new Stage.Action(
                step.position(), node.text().program().fileAt(step.position()), step.line(), step.source());
    }
}
