package io.klaimflow.system.reference;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What {@code each} and {@code for} do, over a list or over matches. */
final class Loops {
    private final Localities localities;
    private final Blocks blocks;

    Loops(Localities localities, Blocks blocks) {
        this.localities = localities;
        this.blocks = blocks;
    }

    /** Says whether the node is a loop. */
    boolean begin(Node node, Instance instance) {
        Map<String, Object> start = Map.copyOf(instance.bindings);
        Instance.Loop loop;
        if (node instanceof Node.Each each) {
            loop = new Instance.Loop(node, visits(each.name(), each.list(), start), Optional.empty());
        } else if (node instanceof Node.EachMatch each) {
            loop = new Instance.Loop(node, visits(each.template(), start), Optional.empty());
        } else if (node instanceof Node.For rounds) {
            loop = new Instance.Loop(node, visits(rounds.name(), rounds.list(), start), Optional.of(rounds.body()));
        } else if (node instanceof Node.ForMatch rounds) {
            loop = new Instance.Loop(node, visits(rounds.template(), start), Optional.of(rounds.body()));
        } else {
            return false;
        }
        if (loop.body().isEmpty()) {
            blocks.startChildren(instance, 1);
        }
        instance.tasks.push(loop);
        return true;
    }

    private static Deque<Instance.Visit> visits(String name, Term list, Map<String, Object> start) {
        Deque<Instance.Visit> visits = new ArrayDeque<>();
        for (Object element : Term.as(List.class, list.in(start))) {
            visits.add(() -> Optional.of(Map.of(name, element)));
        }
        return visits;
    }

    private Deque<Instance.Visit> visits(Node.Template template, Map<String, Object> start) {
        Deque<Instance.Visit> visits = new ArrayDeque<>();
        for (Localities.Row match : localities.toVisit(template, start)) {
            visits.add(() -> localities.revisit(match, template, start).map(row -> Localities.bound(row, template)));
        }
        return visits;
    }

    /** Gives the instance that goes on. While a child runs, its parent lies under it in the turn. */
    Optional<Instance> visit(Instance.Loop loop, Instance instance, Deque<Instance> turn) {
        boolean isEach = loop.body().isEmpty();
        if (loop.visits().isEmpty()) {
            return isEach ? blocks.end(instance) : Optional.of(instance);
        } else if (isEach && Blocks.cancelled(instance).isPresent()) {
            return blocks.leave(instance, Blocks.cancelled(instance).orElseThrow());
        }
        Optional<Map<String, Object>> names = loop.visits().remove().names();
        if (names.isEmpty()) {
            instance.tasks.push(loop);
            return Optional.of(instance);
        }
        Instance next;
        if (isEach) {
            next = instance.inside(instance.frame, List.of());
            next.tasks.addAll(instance.tasks);
            turn.push(instance);
        } else {
            List<Node> body = loop.body().orElseThrow();
            next = instance.inside(new Frame(Frame.Kind.BLOCK, instance, Node.joins(body)), body);
        }
        instance.tasks.push(loop);
        next.bindings.putAll(names.get());
        return Optional.of(next);
    }
}
