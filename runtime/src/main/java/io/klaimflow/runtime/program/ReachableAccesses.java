package io.klaimflow.runtime.program;

import io.klaimflow.lang.code.Expression;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The accesses that an instance at one step can still make before it pauses.
 *
 * @param uses one for each access
 */
public record ReachableAccesses(List<Use> uses) {
    /** @param key the access's, if the instance's present bindings decide its value */
    public record Use(ResourceAccess access, @Nullable Expression key) {}

    /** Of the steps that can be reached through admitted ones. */
    public static ReachableAccesses of(StepNode from, Predicate<StepNode> admitted) {
        return of(from, List.of(from), admitted);
    }

    /** What those that wait for an instance can do, once it has ended at this node. */
    public static ReachableAccesses afterEnd(StepNode from, Predicate<StepNode> admitted) {
        return of(from, from.exits, admitted);
    }

    private static ReachableAccesses of(StepNode from, List<StepNode> starts, Predicate<StepNode> admitted) {
        Set<StepNode> reached = StepGraph.reach(starts, admitted);
        BitSet known = new BitSet();
        from.step().scope().bindings().forEach(binding -> known.set(binding.slot()));
        forgetWhatBlocksBind(from, known);
        for (StepNode node : reached) {
            Step step = node.step();
            if (node.beginsTrigger) {
                // A trigger's instance is made with its tuple's fields bound.
                step.op().binds().forEach(known::set);
            } else if (step.op() instanceof Op.Call) {
                if (node.followers.stream().anyMatch(callee -> callee.process == from.process)) {
                    known.clear();
                }
            } else if (node.process == from.process) {
                step.op().binds().forEach(known::clear);
                if (step.handler() != null) {
                    step.handler().saved().forEach(saved -> known.clear(saved.slot()));
                    known.clear(step.handler().errorSlot());
                }
            }
        }
        return new ReachableAccesses(reached.stream()
                .flatMap(node -> node.accesses.stream())
                .map(access -> {
                    Expression key = access.key();
                    boolean fixed = key != null
                            && !key.varies()
                            && key.reads().allMatch(slot -> access.node().process == from.process && known.get(slot));
                    return new Use(access, fixed ? key : null);
                })
                .toList());
    }

    /** What follows a block has other bindings than the block's child. */
    private static void forgetWhatBlocksBind(StepNode from, BitSet known) {
        ProgramText text = from.text();
        Step outermost = from.step();
        while (outermost.block() != Step.END) {
            outermost = text.step(outermost.block());
        }
        if (from.returnsToOwnProc) {
            known.clear();
        } else if (from.step().block() != Step.END) {
            for (Step step : text.steps(outermost.index(), ((Op.Join) outermost.op()).last())) {
                step.op().binds().forEach(known::clear);
                if (step.handler() != null) {
                    known.clear(step.handler().errorSlot());
                }
            }
        }
    }
}
