package io.klaimflow.runtime.plan;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.program.ResourceAccess;
import io.klaimflow.runtime.program.StepGraph;
import io.klaimflow.runtime.program.StepNode;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds the triggers that several lanes would give a wrong result, because lanes give up the order of tuples that have no key. */
final class LaneRules {
    private LaneRules() {}

    /** The localities whose triggers change or delete rows of a table, or feed one that does or that has a key. */
    static Set<String> needingOrder(StepGraph graph) {
        ProgramText text = graph.texts().newest();
        Map<Space, Set<String>> fed = new HashMap<>();
        Set<Space> ordered = new HashSet<>();
        for (Step head : text.triggerHeads()) {
            Space source = text.source(head);
            if (((Op.Await) head.op()).by() != null) {
                ordered.add(source);
            }
            for (StepNode node : throughPauses(graph, head)) {
                for (ResourceAccess access : node.accesses()) {
                    boolean deletesRow = access.kind() == ResourceAccess.Kind.TAKE
                            && !node.beginsTrigger()
                            && text.possibleSpaces(((Op.Located) node.step().op()).place())
                                    .get(0)
                                    .isUserTable();
                    if (deletesRow || access.kind() == ResourceAccess.Kind.UPSERT) {
                        ordered.add(source);
                    } else if (access.kind().adds()) {
                        fed.computeIfAbsent(source, unused -> new HashSet<>()).add(access.resource());
                    }
                }
            }
        }
        int before;
        do {
            before = ordered.size();
            Set<String> resources = ordered.stream().map(graph::resource).collect(Collectors.toSet());
            fed.forEach((source, targets) -> {
                if (!Collections.disjoint(targets, resources)) {
                    ordered.add(source);
                }
            });
        } while (ordered.size() > before);
        return ordered.stream().map(Space::name).collect(Collectors.toSet());
    }

    private static Set<StepNode> throughPauses(StepGraph graph, Step head) {
        return StepGraph.reach(List.of(graph.node(head)), node -> true, graph::followersThroughPauses);
    }
}
