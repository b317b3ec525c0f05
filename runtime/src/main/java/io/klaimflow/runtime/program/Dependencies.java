package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Tells where a turn can be interrupted without coming between a read and a write that may depend on it. It is safe for
 * many threads.
 */
public final class Dependencies {
    private record Question(Node node, String resource) {}

    private record Slot(int process, int index) {}

    private final StepGraph graph;
    private final Map<Question, Boolean> answers = new ConcurrentHashMap<>();
    private final Map<String, Set<Slot>> derived = new ConcurrentHashMap<>();

    public Dependencies(StepGraph graph) {
        this.graph = graph;
    }

    /**
     * Whether an instance at this node, which has read the resource, may write it on the strength of that read before it leaves
     * the database. A write behind another read is taken to rest on that one, unless the instance still holds what it read.
     */
    public boolean mayWriteWhatWasRead(Node node, Access read) {
        return answers.computeIfAbsent(new Question(node, read.resource()), unused -> {
            Set<Slot> fromReads = derived.computeIfAbsent(read.resource(), this::slotsDerivedFrom);
            boolean holdsResult = node.step().scope().bindings().stream()
                    .anyMatch(binding -> fromReads.contains(new Slot(node.process, binding.slot())));
            Predicate<Node> admitted = next -> (next.sites.isEmpty() || next.sites.contains(read.site()))
                    && (holdsResult || !looksInto(next, read.resource()));
            return StepGraph.reach(List.of(node), admitted, Dependencies::ownFollowers).stream()
                    .flatMap(next -> next.accesses.stream())
                    .anyMatch(access -> access.resource().equals(read.resource()) && access.kind() != Access.Kind.READ);
        });
    }

    /** What an {@code eval} starts has a turn of its own. */
    private static List<Node> ownFollowers(Node node) {
        return node.step().op() instanceof Op.Eval eval
                ? node.followers.stream()
                        .filter(next -> next.step().index() != eval.body())
                        .toList()
                : node.followers;
    }

    private static boolean looksInto(Node node, String resource) {
        return !node.beginsTrigger
                && node.accesses.stream()
                        .anyMatch(access ->
                                access.kind().looks() && access.resource().equals(resource));
    }

    private Set<Slot> slotsDerivedFrom(String resource) {
        Set<Slot> slots = new HashSet<>();
        int before;
        do {
            before = slots.size();
            graph.nodes().forEach(node -> spread(node, resource, slots));
        } while (slots.size() > before);
        return slots;
    }

    private void spread(Node node, String resource, Set<Slot> slots) {
        Predicate<Expression> isDerived =
                expression -> expression.reads().anyMatch(slot -> slots.contains(new Slot(node.process, slot)));
        Op op = node.step().op();
        if (op instanceof Op.Call call) {
            Texts.Callee callee = graph.texts().callee(call);
            for (int i = 0;
                    callee.proc().entry() != Step.END && i < call.arguments().size();
                    i++) {
                if (isDerived.test(call.arguments().get(i))) {
                    slots.add(new Slot(
                            graph.node(callee.text().step(callee.proc().entry())).process,
                            callee.proc().slots().get(i)));
                }
            }
        } else if (looksInto(node, resource) || op.expressions().stream().anyMatch(isDerived)) {
            op.binds().forEach(slot -> slots.add(new Slot(node.process, slot)));
        }
    }
}
