package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adds the edges by which a turn goes from a block's child to the instance that waits for it. A proc returns to all its callers. */
final class BlockExits {
    /** The steps of one process that are directly in one block, or in none. */
    private record Level(int process, int block) {
        static Level of(StepNode node) {
            return new Level(node.process, node.step().block());
        }
    }

    private record Exits(Set<StepNode> afterCancellation, List<StepNode> all) {}

    private final StepGraph graph;
    private final Map<Integer, List<StepNode>> callers = new HashMap<>();
    private final Map<Level, Exits> exits = new HashMap<>();

    private BlockExits(StepGraph graph) {
        this.graph = graph;
    }

    static void link(StepGraph graph) {
        if (graph.nodes().stream().anyMatch(node -> node.step().op() instanceof Op.Join)) {
            BlockExits linker = new BlockExits(graph);
            graph.nodes().forEach(linker::noteCall);
            graph.nodes().forEach(linker::link);
        }
    }

    private void noteCall(StepNode node) {
        callee(node).ifPresent(entry -> callers.computeIfAbsent(entry.process, unused -> new ArrayList<>())
                .add(node));
    }

    private Optional<StepNode> callee(StepNode node) {
        return node.step().op() instanceof Op.Call call
                ? Optional.of(graph.texts().callee(call))
                        .filter(callee -> callee.proc().entry() != Step.END)
                        .map(callee ->
                                graph.node(callee.text().step(callee.proc().entry())))
                : Optional.empty();
    }

    private void link(StepNode node) {
        Exits own = exits.computeIfAbsent(Level.of(node), unused -> exits(node));
        node.exits = own.all();
        node.returnsToOwnProc =
                callers.containsKey(node.process) && own.all().stream().anyMatch(exit -> exit.process == node.process);
        if (node.step().op() instanceof Op.Join join) {
            node.afterBlock = Stream.concat(
                            join.exits().stream()
                                    .filter(exit -> exit != Step.END)
                                    .map(exit -> graph.node(node.text().step(exit))),
                            Stream.concat(
                                    node.followers.stream()
                                            .filter(next -> next.step().index() != join.body()),
                                    own.all().stream()))
                    .toList();
        }
        node.followers.addAll(mayEnd(node) ? own.all() : own.afterCancellation());
    }

    /** The edges of a block's own step are left out, since its children have them. */
    private boolean mayEnd(StepNode node) {
        Step step = node.step();
        Op op = step.op();
        if (step.handler() != null && step.handler().next() == Step.END) {
            return true;
        } else if (op instanceof Op.Await await && await.within() == null) {
            return await.next() == Step.END;
        }
        return op instanceof Op.Call
                ? callee(node).isEmpty()
                : op instanceof Op.Each
                        || (!(op instanceof Op.Join) && op.successors().contains(Step.END));
    }

    private Exits exits(StepNode node) {
        Set<StepNode> afterEnd = afterEnd(node);
        Set<StepNode> afterCancellation = new LinkedHashSet<>();
        for (StepNode around : StepGraph.reach(above(node), any -> true, this::above)) {
            Handler outer = around.step().handler();
            if (around.step().op() instanceof Op.Join join && join.guard() != null) {
                add(afterCancellation, around, join.guard().handler().next());
                around.text().awaits(around.step()).forEach(until -> afterCancellation.add(graph.node(until)));
            }
            if (outer != null) {
                add(afterCancellation, around, outer.next());
            }
        }
        return new Exits(
                afterCancellation,
                Stream.concat(afterEnd.stream(), afterCancellation.stream())
                        .distinct()
                        .toList());
    }

    private void add(Set<StepNode> exitsSoFar, StepNode join, int next) {
        exitsSoFar.addAll(
                next == Step.END
                        ? afterEnd(join)
                        : Set.of(graph.node(join.text().step(next))));
    }

    private Set<StepNode> afterEnd(StepNode node) {
        return StepGraph.reach(above(node), any -> true, around -> next(around) == Step.END ? above(around) : List.of())
                .stream()
                .filter(around -> next(around) != Step.END)
                .map(around -> graph.node(around.text().step(next(around))))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static int next(StepNode joinOrCall) {
        return joinOrCall.step().op() instanceof Op.Join join ? join.next() : Step.END;
    }

    /** The node's block, or else the calls of its proc. */
    private List<StepNode> above(StepNode node) {
        return node.step().block() == Step.END
                ? callers.getOrDefault(node.process, List.of())
                : List.of(graph.node(node.text().step(node.step().block())));
    }
}
