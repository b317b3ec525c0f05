package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Cancellation;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Ended;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Joining;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.transaction.JoinCache;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Counts instances for those that wait for them. A block's instance rests in a join while its children run, and goes on in the
 * turn of the last one to end. A fork in another database than its parent's gets a join there too, so that no count ever has to
 * be raised from afar.
 */
record Blocks(TurnScheduler scheduler, Parts parts, Actions actions, Guards guards) {

    /** The instance goes on as the block's first child, and a copy rests. */
    int open(Task task, Op.Join join) {
        Instance instance = task.instance();
        StageRouter stage = parts.setup().stage();
        if (join.isTail()) {
            return join.body();
        } else if (!stage.isTransactional()) {
            scheduler.sendRound(task);
            return Interpreter.LEFT;
        }
        Op.Guard guard = join.guard();
        Instance resting = instance.copy();
        resting.state = guard == null ? Joining.PLAIN : watch(instance, guard);

        long id = parts.ids().getAsLong();
        Nesting outer = instance.nesting();
        int depth = outer.depth() + 1;
        Nesting inner = new Nesting(
                depth,
                outer.frames() + (instance.text.blocksAround(instance.step) == 0 ? 1 : 0),
                guard == null
                        ? outer.guard()
                        : new Nesting.Guard(
                                stage.store(),
                                id,
                                depth,
                                outer.guard() == null ? id : outer.guard().root()),
                outer.catches());
        if (guard != null && guard.parentSlot().isPresent()) {
            instance.frame[guard.parentSlot().getAsInt()] =
                    instance.parent == null ? Value.NULL : instance.parent.toValue();
        } else {
            instance.id = 0;
        }
        parts.joins().add(id, resting);
        instance.parent = Parent.ofJoin(instance.parent, id, stage.store(), inner);
        return join.body();
    }

    private Joining watch(Instance instance, Op.Guard guard) {
        List<Value> until = List.of();
        if (guard.until() != Step.END) {
            Op.Await await = (Op.Await) instance.text.step(guard.until()).op();
            actions.target(instance, await);
            until = instance.evaluate(await.template().actuals(), parts.budget());
        }
        return Joining.until(
                until,
                guard.within() == null
                        ? Due.NEVER
                        : parts.budget().nowMillis() + Waits.millis(instance, guard.within(), parts.budget()));
    }

    /** The one child of a {@code try} takes its parent's place. */
    int leave(Task task, Op.Leave leave) {
        Instance instance = task.instance();
        Value outer = Objects.requireNonNull(instance.frame[leave.parentSlot()]);
        Instance child = instance.blank(InstanceState.Ready.INSTANCE, instance.parent);
        end(task.child(child), new Ended(Ended.Kind.LEFT, null));
        instance.parent = outer instanceof Value.Null ? null : Parent.of(outer);
        return leave.next();
    }

    /** Goes on after the block, or into its catch. */
    static int resume(InstanceState.Joined joined, Op.Join join, Instance instance) {
        Handler.Saved.restore(join.restored(), instance.frame);
        if (joined.cancellation() != null) {
            throw new Cancelled(joined.cancellation());
        }
        return join.next();
    }

    /** Counts one more child of the instance's parent. Call it before making the child, since it may change that parent. */
    void countChild(Instance instance) {
        Parent parent = instance.parent;
        if (parent == null) {
            return;
        }
        if (!isHere(parent)) {
            long id = parts.ids().getAsLong();
            parts.joins().add(id, instance.blank(Ended.DONE, parent));
            parent = Parent.ofJoin(parent, id, parts.setup().stage().store(), parent.nesting());
            instance.parent = parent;
        }
        if (parent.store() == null) {
            parts.keys().count(parent, 1);
        } else {
            Optional.ofNullable(parts.joins().get(parent.id())).ifPresent(JoinCache.Join::countChild);
        }
    }

    void end(Task task, Ended end) {
        Instance instance = task.instance();
        Parent parent = instance.parent;
        if (parent == null) {
            return;
        } else if (!isHere(parent)) {
            // Its bindings tell which keys those that wait for it may act on.
            Instance message = parent.nesting().depth() == 0 ? instance.blank(end, parent) : instance.child();
            message.state = end;
            if (end.kind() == Ended.Kind.LEFT || parent.nesting().depth() == 0) {
                scheduler.send(message);
            } else {
                scheduler.defer(task.child(message), parts.setup().stage().wayTo(parent));
            }
            return;
        } else if (parent.store() == null) {
            parts.keys().count(parent, -1);
            return;
        }
        JoinCache.Join join = parts.joins().get(parent.id());
        Instance waiting = join == null ? null : parts.joins().endChild(join, end);
        if (join != null && waiting != null) {
            parts.history().takeUp(waiting);
            waiting.visits = instance.visits;
            waiting.calls = instance.calls;
            waiting.order = instance.order;
            if (waiting.state instanceof Joining joining) {
                guards.stopWatching(join);
                afterBlock(task.child(waiting), joining);
            } else {
                parts.worklist().push(task.child(waiting));
            }
        }
    }

    private void afterBlock(Task task, Joining joining) {
        Instance instance = task.instance();
        Ended children = joining.ended();
        Op.Guard guard = ((Op.Join) instance.step.op()).guard();
        if (children.kind() == Ended.Kind.LEFT) {
            return;
        }
        Cancellation cancellation = children.cancellation();
        if (joining.cause() != null) {
            Cancellation own = new Cancellation(instance.nesting().depth() + 1, joining.cause());
            cancellation = Cancellation.merge(own, cancellation);
        }
        instance.state = new InstanceState.Joined(cancellation);
        if (children.kind() == Ended.Kind.DONE) {
            parts.worklist().push(task);
        } else if (cancellation == null && guard != null && guard.parentSlot().isPresent()) {
            // To its user, the one child of a try is the instance itself, and what follows needs its bindings.
            instance.state = children;
            parts.worklist().push(task);
        } else {
            parts.outgoing()
                    .deadLetter(
                            instance,
                            instance.step.line(),
                            "a dead letter of this block was dropped; a retry goes on as if that had ended",
                            false,
                            null);
        }
    }

    private boolean isHere(Parent parent) {
        return parent.store() == null
                ? parts.setup().stage().wayTo(parent) == StageRouter.Way.HERE
                : parts.joins().isHere(parent.store(), parent.id());
    }
}
