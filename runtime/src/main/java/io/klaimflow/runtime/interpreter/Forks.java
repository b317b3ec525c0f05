package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Checking;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Nesting;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** {@code each} and {@code |}. They start one child at a time, and put the instance back behind it. */
record Forks(
        TurnScheduler scheduler,
        Parts parts,
        Actions actions,
        Blocks blocks,
        Cancellations cancellations,
        TurnCuts cuts) {

    int each(Task task, Op.Each each) {
        Instance instance = task.instance();
        if (!(instance.state instanceof InstanceState.Forking)) {
            Value list = each.list().evaluate(instance.frame, parts.budget());
            if (!(list instanceof Value.Seq seq)) {
                throw new Failure("each needs a list, not " + Json.excerpt(list));
            } else if (seq.items().isEmpty() || each.next() == Step.END) {
                return Step.END;
            }
            instance.frame[each.items()] = list;
            instance.state = new InstanceState.Forking(0);
        } else if (cuts.endsPart(task)) {
            return Interpreter.LEFT;
        }
        List<Value> items = ((Value.Seq) Objects.requireNonNull(instance.frame[each.items()])).items();
        int started = ((InstanceState.Forking) instance.state).started();
        if (each.next() == Step.END) {
            return Step.END;
        } else if (mayStartChild(task)) {
            Instance child =
                    started + 1 < items.size() ? split(task, new InstanceState.Forking(started + 1)) : instance;
            child.frame[each.items()] = null;
            child.frame[each.slot()] = items.get(started);
            Step step = instance.step;
            start(task, child, each.next());
            // Only now has the element the name by which a secret is known.
            parts.history().note(child, step, Event.Kind.CHILD, List.of(items.get(started)));
        }
        return Interpreter.LEFT;
    }

    int fork(Task task, Op.Fork fork) {
        Instance instance = task.instance();
        List<Integer> sides =
                fork.successors().stream().filter(side -> side != Step.END).toList();
        int started = instance.state instanceof InstanceState.Forking forking ? forking.started() : 0;
        if (sides.isEmpty()) {
            return Step.END;
        } else if (mayStartChild(task)) {
            Instance child =
                    started + 1 < sides.size() ? split(task, new InstanceState.Forking(started + 1)) : instance;
            parts.history().note(child, child.text.step(sides.get(started)), Event.Kind.CHILD, List.of());
            start(task, child, sides.get(started));
        }
        return Interpreter.LEFT;
    }

    int eachMatch(Task task, Op.Scan scan) {
        Instance instance = task.instance();
        boolean hasBegun = instance.frame[scan.cursor()] != null;
        if ((hasBegun && cuts.endsPart(task)) || !mayStartChild(task)) {
            return Interpreter.LEFT;
        }
        // The match is bound in a copy, because the condition goes on seeing the bindings from the loop's start.
        @Nullable Value[] unbound = instance.frame.clone();
        actions.perform(task, instance.step);
        @Nullable Value[] bound = instance.frame;
        unbound[scan.cursor()] = bound[scan.cursor()];
        instance.frame = unbound;
        if (unbound[scan.cursor()] == null) {
            return Step.END;
        } else if (scan.body() == Step.END) {
            return instance.step.index();
        }
        Instance child = split(task, InstanceState.Ready.INSTANCE);
        child.frame = bound;
        child.frame[scan.cursor()] = null;
        parts.history().note(child, Event.Kind.CHILD);
        start(task, child, scan.body());
        return Interpreter.LEFT;
    }

    /** In a {@code try}, no child begins once an earlier one has failed, or while one that is in another database still may. */
    private boolean mayStartChild(Task task) {
        Nesting.Guard guard = task.instance().nesting().canceller();
        if (guard != null && scheduler.mayYetCancel(guard)) {
            scheduler.sendRound(task);
            return false;
        }
        return cancellations.allow(task, Checking.Purpose.FORK, Due.NEVER);
    }

    /** Gives a child, and puts the instance back in the new state. */
    private Instance split(Task task, InstanceState state) {
        Instance instance = task.instance();
        blocks.countChild(instance);
        instance.state = state;
        parts.worklist().push(task.child(instance));
        return instance.child();
    }

    private void start(Task task, Instance child, int step) {
        child.moveTo(step);
        parts.worklist().push(task.child(child));
    }
}
