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
public final class Spans {
    private final Set<Node> members = new HashSet<>();
    private final Set<Node> continuations = new HashSet<>();

    public Spans(StepGraph graph) {
        Map<Node, List<Node>> predecessors = new HashMap<>();
        Map<String, List<Access>> byResource = new HashMap<>();
        for (Node node : graph.nodes()) {
            node.followers.forEach(next -> predecessors
                    .computeIfAbsent(next, unused -> new ArrayList<>())
                    .add(node));
            node.accesses.forEach(access -> byResource
                    .computeIfAbsent(access.resource(), unused -> new ArrayList<>())
                    .add(access));
        }
        for (List<Access> accesses : byResource.values()) {
            Predicate<Node> stays = node ->
                    (node.sites.isEmpty() || node.sites.contains(accesses.get(0).site())) && !publishes(node);
            List<Node> actions =
                    accesses.stream().map(Access::node).filter(stays).toList();
            Set<Node> before = StepGraph.reach(actions, stays, node -> predecessors.getOrDefault(node, List.of()));
            for (Node first : actions) {
                if (first.followers.stream().anyMatch(before::contains)) {
                    members.add(first);
                }
            }
            continuations.addAll(StepGraph.reach(
                    actions.stream().flatMap(first -> first.followers.stream()).toList(), before::contains));
        }
    }

    /** A topic takes no part in a database's transaction. */
    private static boolean publishes(Node node) {
        return node.text().destination(node.step(), Locality.Kafka.class).isPresent();
    }

    public boolean contains(Node node) {
        return members.contains(node) || continuations.contains(node);
    }

    /** Whether the node must run in the transaction of the action before it. */
    public boolean continuesAt(Node node) {
        return continuations.contains(node);
    }
}
