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
import java.util.stream.Stream;

/**
 * Tells where a turn can be interrupted without coming between a read and a write that may depend on it. It is safe for
 * many threads.
 */
public final class ReadWriteDependencies {
    private record Question(StepNode node, StepNode reader, String resource, boolean isActedOn) {}

    private record Slot(int process, int index) {}

    private final StepGraph graph;
    private final Map<Question, Boolean> answers = new ConcurrentHashMap<>();
    private final Map<String, Set<Slot>> derived = new ConcurrentHashMap<>();

    public ReadWriteDependencies(StepGraph graph) {
        this.graph = graph;
    }

    /**
     * Whether an instance at this node, which has read the resource, may write it on the strength of that read before it leaves
     * the database. A write behind a fresh read is taken to rest on that one, or no loop could ever be interrupted. But that is
     * only so if the instance, and those that wait for it, hold nothing that it read, and it has acted on the earlier read or its loop will repeat that.
     *
     * @param isActedOn whether the turn has written the resource since the read
     */
    public boolean mayWriteWhatWasRead(StepNode node, ResourceAccess read, boolean isActedOn) {
        return answers.computeIfAbsent(new Question(node, read.node(), read.resource(), isActedOn), unused -> {
            Set<Slot> fromReads = derived.computeIfAbsent(read.resource(), this::slotsDerivedFrom);
            boolean holdsResult = Stream.concat(Stream.of(node), node.exits.stream())
                    .anyMatch(holder -> holder.step().scope().bindings().stream()
                            .anyMatch(binding -> fromReads.contains(new Slot(holder.process, binding.slot()))));
            Predicate<StepNode> isFreshRead = next -> looksInto(next, read.resource())
                    && (isActedOn || StepGraph.reach(List.of(next), any -> true).contains(read.node()));
            Predicate<StepNode> admitted = next -> (next.sites.isEmpty() || next.sites.contains(read.site()))
                    && (holdsResult || !isFreshRead.test(next));
            return StepGraph.reach(List.of(node), admitted, ReadWriteDependencies::ownFollowers).stream()
                    .flatMap(next -> next.accesses.stream())
                    .anyMatch(access ->
                            access.resource().equals(read.resource()) && access.kind() != ResourceAccess.Kind.READ);
        });
    }

    /** What an {@code eval} starts has a turn of its own. */
    private static List<StepNode> ownFollowers(StepNode node) {
        return node.step().op() instanceof Op.Eval eval
                ? node.followers.stream()
                        .filter(next -> next.step().index() != eval.body())
                        .toList()
                : node.followers;
    }

    private static boolean looksInto(StepNode node, String resource) {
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

    private void spread(StepNode node, String resource, Set<Slot> slots) {
        Predicate<Expression> isDerived =
                expression -> expression.reads().anyMatch(slot -> slots.contains(new Slot(node.process, slot)));
        Op op = node.step().op();
        if (op instanceof Op.Call call) {
            ProgramTexts.Callee callee = graph.texts().callee(call);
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
