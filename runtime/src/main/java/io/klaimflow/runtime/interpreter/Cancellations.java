package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Cancellation;
import io.klaimflow.runtime.model.Checking;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.transaction.JoinCache;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a {@code try} is cancelled. Only an instance inside it ever does so: one that fails, or one that is at a pause and
 * finds the tuple of {@code until} or the time up. So the tuple is taken exactly if somebody is cancelled by it.
 *
 * <p>Instances that have paused already are alerted, which wakes them to ask again. Whenever one is paused under a guard, that
 * guard has a watcher, which raises the alert, or an alert is on its way. Across databases an instance may pause behind an alert
 * that has passed, so the guards are asked once more after its pause.
 */
final class Cancellations {
    private final TurnScheduler scheduler;
    private final Parts parts;
    private final Guards guards;

    private final Set<List<Long>> confirming = new HashSet<>();

    Cancellations(TurnScheduler scheduler, Parts parts, Guards guards) {
        this.guards = guards;
        this.scheduler = scheduler;
        this.parts = parts;
    }

    /**
     * Says whether the instance may go on here with what it was about to do. If not, it has gone to ask in another database.
     *
     * @param deadlineMillis see {@link Checking}
     * @throws Cancelled if a guard cancels it
     */
    boolean allow(Task task, Checking.Purpose purpose, long deadlineMillis) {
        Instance instance = task.instance();
        Nesting.Guard guard = instance.nesting().canceller();
        return guard == null || ask(task, new Checking(purpose, guard, null, deadlineMillis, instance.state), false);
    }

    /** Goes on with an instance that has come to ask here, and says whether it has its answer. That is then its state. */
    boolean arrive(Task task, Checking checking) {
        Instance instance = task.instance();
        instance.state = checking.before();
        if (checking.purpose() == Checking.Purpose.FAIL) {
            instance.state = InstanceState.Ready.INSTANCE;
            fail(task, (Value.Obj) checking.before().operands().get(0));
            return false;
        }
        return ask(task, checking, true) && checking.isInstance();
    }

    /** Takes over the answer that the instance has brought back. It holds for the rest of its turn in this transaction. */
    static void noteAnswer(Task task, Checking answer) {
        int shielded = task.instance().nesting().shieldedDepth();
        task.turn().mayForkAbove = shielded;
        task.turn().mayPauseAbove = answer.due() == null ? shielded : Integer.MAX_VALUE;
        task.instance().state = answer.before();
    }

    private boolean ask(Task task, Checking checking, boolean hasTravelled) {
        Instance instance = task.instance();
        int shielded = instance.nesting().shieldedDepth();
        boolean forks = checking.purpose() == Checking.Purpose.FORK;
        Nesting.Guard due = checking.due();
        Nesting.Guard guard = checking.next();
        if (guard != null && guard.equals(due)) {
            return cancelIfDue(task, checking, guard);
        }
        for (JoinCache.Join join; guard != null && guard.depth() > shielded; guard = around(join)) {
            if (!isHere(guard)) {
                if (hasTravelled
                        || (due != null && !forks)
                        || shielded < (forks ? task.turn().mayForkAbove : task.turn().mayPauseAbove)) {
                    return travel(task, checking.toward(guard, due));
                }
                if (!forks) {
                    confirmLater(instance);
                }
                return true;
            }
            join = parts.joins().get(guard.id());
            if (join == null) {
                break;
            } else if (join.joining().cause() != null) {
                return cancel(task, checking, guard, join);
            } else if (forks && !parts.setup().stage().isCircular()) {
                // Only an answer that has to travel is also given for the pauses of the children.
                continue;
            }
            if (guards.isDue(join, checking)) {
                due = guard;
            } else {
                guards.watch(join, guard);
            }
        }
        if (due != null && !forks) {
            return (isHere(due) || !checking.isInstance())
                    ? cancelIfDue(task, checking, due)
                    : travel(task, checking.toward(due, due));
        }
        if (hasTravelled) {
            instance.state = checking.toward(null, due);
        }
        return true;
    }

    private boolean cancelIfDue(Task task, Checking checking, Nesting.Guard guard) {
        Instance instance = task.instance();
        if (!checking.isInstance()) {
            guards.alert(
                    instance, Objects.requireNonNull(instance.nesting().guard()).id());
            return false;
        }
        JoinCache.Join join = parts.joins().get(guard.id());
        if (join != null && join.joining().cause() == null && guards.isDue(join, checking)) {
            guards.setCause(instance, join, guards.takeCause(join), false);
        }
        return (join != null && join.joining().cause() != null)
                ? cancel(task, checking, guard, join)
                : ask(task, checking.toward(instance.nesting().guard(), null), true);
    }

    private boolean cancel(Task task, Checking checking, Nesting.Guard guard, JoinCache.Join join) {
        if (!checking.isInstance()) {
            return cancelIfDue(task, checking, guard);
        }
        Cancellation cancellation = cancellation(guard, join);
        throw new Cancelled(
                checking.before() instanceof InstanceState.CallState call
                                && call.ending() instanceof InstanceState.Recalled recalled
                                && recalled.history().mayHaveActed()
                        ? cancellation.inDoubt()
                        : cancellation);
    }

    /** What the block's children are told. */
    private Cancellation cancellation(Nesting.Guard guard, JoinCache.Join join) {
        Value.Obj cause = Objects.requireNonNull(join.joining().cause());
        return new Cancellation(
                guard.depth(),
                join.joining().hasFailed()
                        ? Failure.error(
                                "cancelled",
                                "cancelled, because another instance in this try has failed",
                                parts.joins().instance(join).step.line(),
                                Map.of())
                        : cause);
    }

    /**
     * Takes an error that the instance has no catch for to the innermost guard.
     *
     * @throws Cancelled once that has it
     */
    int fail(Task task, Value.Obj error) {
        Instance instance = task.instance();
        Nesting.Guard guard = Objects.requireNonNull(instance.nesting().guard());
        if (!isHere(guard)) {
            travel(
                    task,
                    new Checking(
                            Checking.Purpose.FAIL,
                            guard,
                            null,
                            Due.NEVER,
                            new InstanceState.Evaluated(List.of(error))));
            return Interpreter.LEFT;
        }
        JoinCache.Join join = parts.joins().get(guard.id());
        if (join == null) {
            parts.outgoing()
                    .deadLetter(
                            instance,
                            instance.step.line(),
                            "its try was lost in a gap; it failed with " + Json.excerpt(error),
                            false,
                            null);
            return Interpreter.LEFT;
        }
        if (join.joining().cause() == null) {
            guards.setCause(instance, join, error, true);
        }
        Cancellation cancellation = cancellation(guard, join);
        throw new Cancelled(cancellation);
    }

    /** @throws Cancelled if a guard in this database has been cancelled by a failure, which no match of a waiter undoes */
    void refuseAfterFailure(Instance instance) {
        Nesting.Guard guard = instance.nesting().guard();
        for (JoinCache.Join join;
                guard != null && guard.depth() > instance.nesting().shieldedDepth() && isHere(guard);
                guard = around(join)) {
            join = parts.joins().get(guard.id());
            if (join == null) {
                return;
            } else if (join.joining().hasFailed()) {
                throw new Cancelled(cancellation(guard, join));
            }
        }
    }

    /** Says whether it is certain here that nothing cancels an alerted waiter, which may then keep its place. */
    boolean staysPaused(Instance instance) {
        Nesting.Guard guard = instance.nesting().guard();
        Checking probe = new Checking(Checking.Purpose.CONFIRM, guard, null, Due.NEVER, instance.state);
        for (JoinCache.Join join;
                guard != null && guard.depth() > instance.nesting().shieldedDepth();
                guard = around(join)) {
            join = isHere(guard) ? parts.joins().get(guard.id()) : null;
            if (join == null || join.joining().cause() != null || guards.isDue(join, probe)) {
                return false;
            }
            guards.watch(join, guard);
        }
        return true;
    }

    private void confirmLater(Instance instance) {
        Nesting nesting = instance.nesting();
        Nesting.Guard guard = Objects.requireNonNull(nesting.guard());
        if (confirming.add(List.of(guard.id(), (long) nesting.shieldedDepth()))) {
            Checking again =
                    new Checking(Checking.Purpose.CONFIRM, guard, null, Due.NEVER, InstanceState.Ready.INSTANCE);
            parts.outgoing().requeue(instance.blank(again, instance.parent));
        }
    }

    private boolean travel(Task task, Checking checking) {
        task.instance().state = checking;
        scheduler.defer(task, parts.setup().stage().wayToStore(Objects.requireNonNull(checking.boundFor())));
        return false;
    }

    private boolean isHere(Nesting.Guard guard) {
        return parts.joins().isHere(guard.store(), guard.id());
    }

    private static Nesting.@Nullable Guard around(JoinCache.Join join) {
        return join.parent == null ? null : join.parent.nesting().guard();
    }
}
