package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Cancellation;
import io.klaimflow.runtime.model.Checking;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Joining;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Notice;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.JoinCache;
import io.klaimflow.runtime.transaction.TupleCache;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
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

    /** The watchers that this transaction has made, and that have not left. */
    private final Map<JoinCache.Join, WaitQueues.Waiter> newWatchers = new LinkedHashMap<>();

    private final Set<Long> alerts = new LinkedHashSet<>();
    private final Set<Long> announced = new HashSet<>();
    private final Set<List<Long>> confirming = new HashSet<>();

    Cancellations(TurnScheduler scheduler, Parts parts) {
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
                        || due != null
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
            } else if (forks && !hasTravelled) {
                continue;
            }
            if (isDue(join, checking)) {
                due = guard;
            } else {
                watch(join, guard);
            }
        }
        if (due != null && !forks) {
            return isHere(due) || !checking.isInstance()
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
            alert(instance, Objects.requireNonNull(instance.nesting().guard()).id());
            return false;
        }
        JoinCache.Join join = parts.joins().get(guard.id());
        if (join != null && join.joining().cause() == null && isDue(join, checking)) {
            setCause(instance, join, takeCause(join), false);
        }
        return join != null && join.joining().cause() != null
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
                                && recalled.mayHaveActed()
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
            setCause(instance, join, error, true);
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
            if (join == null || join.joining().cause() != null || isDue(join, probe)) {
                return false;
            }
            watch(join, guard);
        }
        return true;
    }

    private void setCause(Instance instance, JoinCache.Join join, Value.Obj cause, boolean hasFailed) {
        join.set(join.joining().cancelled(cause, hasFailed));
        stopWatching(join);
        boolean isOnlyChild =
                join.hasOneChild() && Objects.requireNonNull(instance.parent).id() == join.id;
        if (!isOnlyChild) {
            alert(instance, join.id);
        }
    }

    /** A time that is up counts only if it was so before the instance's own. */
    private boolean isDue(JoinCache.Join join, Checking checking) {
        long deadline = join.joining().deadlineMillis();
        return (deadline < checking.deadlineMillis()
                        && deadline <= parts.budget().nowMillis())
                || until(join) != null;
    }

    private record Until(Instance.Awaited awaited, TupleCache.Entry match) {}

    private @Nullable Until until(JoinCache.Join join) {
        for (Instance.Awaited awaited : untils(join)) {
            if (!parts.setup().stage().holds(awaited.space())) {
                return null;
            }
            TupleCache.Matches matches = parts.workspace().matches(awaited.space(), awaited.pattern());
            if (matches.isUnread()) {
                parts.joins().takeNewlyRead().stream()
                        .flatMap(other -> untils(other).stream())
                        .filter(other -> parts.setup().stage().holds(other.space()))
                        .forEach(other -> parts.workspace()
                                .cache(other.space())
                                .matches(other.pattern())
                                .expect(true));
                parts.workspace().prefetch();
            }
            TupleCache.Entry match = matches.first();
            return match == null ? null : new Until(awaited, match);
        }
        return null;
    }

    private List<Instance.Awaited> untils(JoinCache.Join join) {
        return join.isBlock()
                ? parts.joins().instance(join).awaited(join.joining().until())
                : List.of();
    }

    private Value.Obj takeCause(JoinCache.Join join) {
        int line = parts.joins().instance(join).step.line();
        Until until = until(join);
        if (until == null) {
            return Failure.error("timeout", "the time of this try is up", line, Map.of());
        }
        Value tuple = Value.Seq.of(until.awaited().target().unwrap(until.match().tuple()));
        if (!Limits.fitsInError(tuple)) {
            throw new Failure("the tuple that until has matched is over the limit of 256 KiB, or of a depth of 100");
        }
        if (until.awaited().op().takes()) {
            parts.workspace().take(until.awaited().space(), until.match());
        }
        return Failure.error(
                "cancelled",
                "cancelled by a tuple in " + until.awaited().op().place().name(),
                line,
                Map.of("tuple", tuple));
    }

    /** Gives the guard a watcher, if it has none and something other than its own children could cancel it. */
    private void watch(JoinCache.Join join, Nesting.Guard guard) {
        Joining joining = join.joining();
        if (joining.watcher() != 0 || newWatchers.containsKey(join)) {
            return;
        }
        Instance resting = parts.joins().instance(join);
        List<Instance.Awaited> untils = untils(join);
        Nesting.Guard outer = resting.nesting().canceller();
        if (!untils.isEmpty() || joining.deadlineMillis() != Due.NEVER || outer != null) {
            Nesting nesting = new Nesting(guard.depth(), 0, guard, List.of());
            Instance watcher = resting.blank(
                    new InstanceState.Watching(joining.until()),
                    Parent.ofJoin(null, guard.id(), guard.store(), nesting));
            for (Instance.Awaited until : untils) {
                if (until.op().place() instanceof Place.Variable variable) {
                    watcher.frame[variable.slot()] = resting.frame[variable.slot()];
                }
            }
            newWatchers.put(join, parts.waitQueues().enter(watcher, joining.deadlineMillis(), outer));
        }
    }

    void stopWatching(JoinCache.Join join) {
        WaitQueues.Waiter watcher = newWatchers.isEmpty() ? null : newWatchers.remove(join);
        if (watcher != null) {
            watcher.left = true;
        } else if (join.joining().watcher() != 0) {
            parts.waitQueues().dismiss(join.joining().watcher());
            join.set(join.joining().watchedBy(0));
        }
    }

    /** A watcher has left its lines. The next instance that pauses under its guard makes another. */
    void fire(Instance watcher) {
        long id = Objects.requireNonNull(watcher.parent).id();
        JoinCache.Join join = parts.joins().get(id);
        if (join != null) {
            stopWatching(join);
            alert(watcher, id);
        }
    }

    /** Alerts those that have paused under the guard, in every store. */
    private void alert(Instance origin, long guard) {
        alertHere(guard);
        if (announced.add(guard)) {
            for (String store : parts.setup().stage().otherStores()) {
                scheduler.send(origin.blank(new Notice(Notice.Kind.ALERT, store, guard), null));
            }
        }
    }

    void alertHere(long guard) {
        alerts.add(guard);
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

    /** Call it after the waiters have been written, and before the joins are. */
    void noteWatchers() {
        newWatchers.forEach((join, watcher) -> join.set(join.joining().watchedBy(watcher.id())));
    }

    /** Call it last, so that it reaches what has paused in this transaction too. */
    void writeAlerts(Transaction transaction) {
        for (long guard : alerts) {
            transaction.waiters().alert(guard);
            transaction.calls().alert(guard);
        }
    }
}
