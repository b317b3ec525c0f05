package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Region;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Cancellation;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.transaction.StepFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Leads a failed or cancelled instance from catch to catch, and notes which catches and loops it is in. */
record Catches(Parts parts, Blocks blocks, Cancellations cancellations, MatchLoops loops) {

    /** Gives the step that the instance comes to when it leaves this region for {@code next}. A catch may hand it on to another. */
    int follow(Task task, @Nullable Region from, int next) {
        Instance instance = task.instance();
        for (Region region = from; region != null && !region.contains(next); region = around(instance, region)) {
            Cancellation goesOn = leave(instance, region);
            if (goesOn != null) {
                instance.moveTo(region.owner());
                return unwind(task, goesOn);
            }
        }
        return next;
    }

    int raise(Task task, StepFailure failed) {
        Instance instance = task.instance();
        Handler handler = instance.step.handler();
        Value.Obj error = failed.failure.error(failed.line);
        Cancellation undoing = cancellationLeftBy(instance, handler);
        if (undoing == null && (handler != null || instance.nesting().guard() != null)) {
            parts.history().note(instance, instance.step, Event.Kind.ERROR, failed.lineAndReason());
        }
        if (undoing != null && error.equals(undoing.error())) {
            throw new Cancelled(undoing);
        } else if (undoing == null && handler != null) {
            return enter(task, handler, error, null);
        } else if (undoing == null && instance.nesting().guard() != null) {
            return cancellations.fail(task, error);
        }
        parts.outgoing().deadLetter(instance, failed.line, failed.failure.reason(), false, null);
        return Interpreter.LEFT;
    }

    /** The cancellation of the innermost catch that runs for one, among those that an error would take the instance out of. */
    private static @Nullable Cancellation cancellationLeftBy(Instance instance, @Nullable Handler handler) {
        Nesting nesting = instance.nesting();
        Nesting.Guard guard = nesting.guard();
        if (guard == null) {
            return null;
        }
        int left = handler == null ? nesting.catches().size() : 0;
        for (Region region = instance.step.region();
                handler != null
                        && region != null
                        && !region.contains(handler.block().owner());
                region = around(instance, region)) {
            left += isLoop(instance, region) ? 0 : 1;
        }
        for (int i = nesting.catches().size() - 1;
                i >= Math.max(0, nesting.catches().size() - left);
                i--) {
            Nesting.Catch entered = nesting.catches().get(i);
            if (entered.cancellation() != null && entered.depth() >= guard.depth()) {
                return entered.cancellation();
            }
        }
        return null;
    }

    /** Takes the instance to the next catch on its way out, or ends it if it has none of its own. */
    int unwind(Task task, Cancellation cancellation) {
        Instance instance = task.instance();
        if (instance.state instanceof InstanceState.Joined
                && instance.step.op() instanceof Op.Join join
                && join.guard() != null) {
            boolean isOwn = cancellation.depth() > instance.nesting().depth();
            return enter(task, join.guard().handler(), cancellation.error(), isOwn ? null : cancellation);
        }
        Handler handler = instance.step.handler();
        if (handler != null) {
            return enter(task, handler, cancellation.error(), cancellation);
        }
        end(task, new Ended(Ended.Kind.DONE, cancellation));
        return Interpreter.LEFT;
    }

    /** An instance that ends in a catch, or in a proc that the catch has called, hands on that catch's cancellation. */
    void end(Task task, Ended end) {
        Instance instance = task.instance();
        Nesting nesting = instance.nesting();
        for (Nesting.Catch entered : nesting.catches()) {
            if (entered.depth() == nesting.depth() && end.kind() != Ended.Kind.LEFT) {
                end = end.and(new Ended(Ended.Kind.DONE, entered.cancellation()));
            }
        }
        if (end.kind() != Ended.Kind.LEFT) {
            leaveUpTo(instance, Step.END);
        }
        blocks.end(task, end);
    }

    /** A call of the proc that holds a {@code try} is a retry, and leaves that catch and those inside it. */
    static void beforeCall(Instance instance, Program.Proc callee) {
        List<Nesting.Catch> catches = instance.nesting().catches();
        for (int first = 0; first < catches.size(); first++) {
            if (catches.get(first).proc().equals(ProgramText.signature(callee))) {
                for (Nesting.Catch left : catches.subList(first, catches.size())) {
                    if (left.cancellation() != null) {
                        throw new Cancelled(left.cancellation());
                    }
                }
                setCatches(instance, catches.subList(0, first));
                return;
            }
        }
    }

    private int enter(Task task, Handler handler, Value.Obj error, @Nullable Cancellation cancellation) {
        Instance instance = task.instance();
        leaveUpTo(instance, handler.block().owner());
        handler.enter(instance.frame, error);
        Nesting nesting = instance.nesting();
        if (nesting.guard() != null) {
            List<Nesting.Catch> catches = new ArrayList<>(nesting.catches());
            catches.add(new Nesting.Catch(instance.text.procOf(instance.step), nesting.depth(), cancellation));
            setCatches(instance, catches);
        }
        instance.moveTo(handler.block().owner());
        return follow(task, handler.block(), handler.next());
    }

    /** Leaves the loops and catches that the instance is in and that step is not. */
    private void leaveUpTo(Instance instance, int step) {
        if (instance.step.op() instanceof Op.Scan scan && scan.kind() != Op.Scan.Kind.FOR) {
            loops.release(instance, scan);
        }
        for (Region region = instance.step.region();
                region != null && !region.contains(step);
                region = around(instance, region)) {
            leave(instance, region);
        }
    }

    /** Gives the cancellation that a catch has run for. */
    private @Nullable Cancellation leave(Instance instance, Region region) {
        if (instance.text.step(region.owner()).op() instanceof Op.Scan loop) {
            loops.release(instance, loop);
            return null;
        }
        List<Nesting.Catch> catches = instance.nesting().catches();
        if (catches.isEmpty() || instance.state instanceof Ended) {
            return null;
        }
        setCatches(instance, catches.subList(0, catches.size() - 1));
        return catches.get(catches.size() - 1).cancellation();
    }

    private static void setCatches(Instance instance, List<Nesting.Catch> catches) {
        Parent parent = Objects.requireNonNull(instance.parent);
        instance.parent = parent.with(parent.nesting().with(catches));
    }

    private static boolean isLoop(Instance instance, Region region) {
        return instance.text.step(region.owner()).op() instanceof Op.Scan;
    }

    private static @Nullable Region around(Instance instance, Region region) {
        return instance.text.step(region.owner()).region();
    }
}
