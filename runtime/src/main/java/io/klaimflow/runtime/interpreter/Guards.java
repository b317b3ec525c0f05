package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Place;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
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
import io.klaimflow.runtime.transaction.Waiter;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the guards in this store watch for, and the alerts that they raise. {@link Cancellations} has the protocol. */
final class Guards {
    private final TurnScheduler scheduler;
    private final Parts parts;

    /** The watchers that this transaction has made, and that have not left. */
    private final Map<JoinCache.Join, Waiter> newWatchers = new LinkedHashMap<>();

    private final Set<Long> alerts = new LinkedHashSet<>();
    private final Set<Long> announced = new HashSet<>();

    Guards(TurnScheduler scheduler, Parts parts) {
        this.scheduler = scheduler;
        this.parts = parts;
    }

    void setCause(Instance instance, JoinCache.Join join, Value.Obj cause, boolean hasFailed) {
        join.set(join.joining().cancelled(cause, hasFailed));
        stopWatching(join);
        boolean isOnlyChild =
                join.hasOneChild() && Objects.requireNonNull(instance.parent).id() == join.id;
        if (!isOnlyChild) {
            alert(instance, join.id);
        }
    }

    /** A time that is up counts only if it was so before the instance's own. */
    boolean isDue(JoinCache.Join join, Checking checking) {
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

    Value.Obj takeCause(JoinCache.Join join) {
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
    void watch(JoinCache.Join join, Nesting.Guard guard) {
        Joining joining = join.joining();
        if (joining.watcher() != 0 || newWatchers.containsKey(join)) {
            return;
        }
        Instance resting = parts.joins().instance(join);
        List<Instance.Awaited> untils = untils(join);
        // Even if the block began in a catch: a child that retries leaves that.
        Nesting.Guard outer = resting.nesting().guard();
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
        Waiter watcher = newWatchers.isEmpty() ? null : newWatchers.remove(join);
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
    void alert(Instance origin, long guard) {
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
