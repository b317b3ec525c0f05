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

    /** Where the turn goes on. */
    public enum From {
        STEP,
        /** After the block that the step begins. */
        BLOCK,
        /** With those that wait for the instance, which has ended. */
        END
    }

    /** Of the steps that can be reached through admitted ones. */
    public static ReachableAccesses of(StepNode from, From where, Predicate<StepNode> admitted) {
        List<StepNode> starts =
                switch (where) {
                    case STEP -> List.of(from);
                    case BLOCK -> from.afterBlock;
                    case END -> from.exits;
                };
        Set<StepNode> reached = StepGraph.reach(starts, admitted);
        BitSet known = new BitSet();
        from.step().scope().bindings().forEach(binding -> known.set(binding.slot()));
        forgetWhatBlocksBind(from, known);
        if (where == From.BLOCK) {
            from.step().op().binds().forEach(known::clear);
        }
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
