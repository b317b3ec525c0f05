package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Locality;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * The stretches from a turn's first action on a locality to its last, for as long as it stays in that database. A plan keeps
 * each in one transaction, however finely it cuts the rest.
 */
public final class ActionSpans {
    private final Set<StepNode> members = new HashSet<>();
    private final Set<StepNode> continuations = new HashSet<>();

    public ActionSpans(StepGraph graph) {
        Map<StepNode, List<StepNode>> predecessors = new HashMap<>();
        Map<String, List<ResourceAccess>> byResource = new HashMap<>();
        for (StepNode node : graph.nodes()) {
            node.followers.forEach(next -> predecessors
                    .computeIfAbsent(next, unused -> new ArrayList<>())
                    .add(node));
            node.accesses.forEach(access -> byResource
                    .computeIfAbsent(access.resource(), unused -> new ArrayList<>())
                    .add(access));
        }
        for (List<ResourceAccess> accesses : byResource.values()) {
            Predicate<StepNode> stays = node ->
                    (node.sites.isEmpty() || node.sites.contains(accesses.get(0).site())) && !publishes(node);
            List<StepNode> actions =
                    accesses.stream().map(ResourceAccess::node).filter(stays).toList();
            Set<StepNode> before = StepGraph.reach(actions, stays, node -> predecessors.getOrDefault(node, List.of()));
            for (StepNode first : actions) {
                if (first.followers.stream().anyMatch(before::contains)) {
                    members.add(first);
                }
            }
            continuations.addAll(StepGraph.reach(
                    actions.stream().flatMap(first -> first.followers.stream()).toList(), before::contains));
        }
    }

    /** A topic takes no part in a database's transaction. */
    private static boolean publishes(StepNode node) {
        return node.text().destination(node.step(), Locality.Kafka.class).isPresent();
    }

    public boolean contains(StepNode node) {
        return members.contains(node) || continuations.contains(node);
    }

    /** Whether the node must run in the transaction of the action before it. */
    public boolean continuesAt(StepNode node) {
        return continuations.contains(node);
    }
}
