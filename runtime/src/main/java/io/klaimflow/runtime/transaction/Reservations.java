package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.code.Op;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.store.Spaces;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps an instance from taking a match that an older waiter will get. */
public final class Reservations {
    /** A newcomer that finds this many older waiters and as many matches lets them all go first. */
    private static final int MAX_OLDER_WAITERS = 10_000;

    private final WaitQueues queues;
    private final TransactionCache workspace;
    private final TransactionBudget budget;

    public Reservations(WaitQueues queues, TransactionCache workspace, TransactionBudget budget) {
        this.queues = queues;
        this.workspace = workspace;
        this.budget = budget;
    }

    /** The oldest match that no older waiter at the instance's own action would take. */
    public TupleCache.@Nullable Entry matchFor(Instance instance, Search search) {
        TupleCache.Entry first = search.hasCondition()
                ? workspace.first(search, true, () -> match -> search.accepts(match, true))
                : workspace.first(search);
        if (first == null) {
            return null;
        }
        WaitLine line = queues.lineIfAny(search.space(), search.pattern);
        if (line == null || queues.first(line) == null) {
            return search.accepts(first.row) ? first : null;
        }
        boolean[] isCrowded = {false};
        TupleCache.Entry found = workspace.first(search, false, () -> {
            OlderWaiters older = new OlderWaiters(line, instance);
            return match -> {
                boolean isFree = !older.take(match);
                isCrowded[0] = older.areTooMany();
                return isCrowded[0] || (isFree && search.accepts(match));
            };
        });
        line.isInDoubt |= isCrowded[0] && search.hasCondition();
        return isCrowded[0] ? null : found;
    }

    /** Works out which matches the waiters ahead of an instance will get: each match goes to the oldest that wants it. */
    private final class OlderWaiters {
        private final WaitLine line;
        private final Instance newcomer;
        private final List<Waiter> unserved = new ArrayList<>(0);
        private int next;

        OlderWaiters(WaitLine line, Instance newcomer) {
            this.line = line;
            this.newcomer = newcomer;
            this.next = line.head;
        }

        boolean areTooMany() {
            return next - line.head >= MAX_OLDER_WAITERS;
        }

        @SuppressWarnings("ReferenceEquality") // A waiter that is being served is not ahead of itself.
        boolean take(Spaces.Row match) {
            for (Iterator<Waiter> waiters = unserved.iterator(); waiters.hasNext(); ) {
                if (wants(waiters.next(), match)) {
                    waiters.remove();
                    return true;
                }
            }
            for (Waiter older;
                    !areTooMany() && (older = queues.waiter(line, next)) != null && older.instance != newcomer; ) {
                next++;
                if (!older.left && !older.isWatcher && isAtSameAction(older)) {
                    if (wants(older, match)) {
                        return true;
                    }
                    unserved.add(older);
                }
            }
            return false;
        }

        /** Nothing tells which action of another text is the same, so each that takes the same tuples counts. */
        private boolean isAtSameAction(Waiter older) {
            return !older.text.equals(newcomer.text.id()) || older.position == newcomer.step.position();
        }

        private boolean wants(Waiter older, Spaces.Row match) {
            if (queues.step(older).op() instanceof Op.Await await
                    && await.template().where() == null) {
                return await.takes();
            }
            Instance instance = queues.instance(older);
            return instance.awaited().stream()
                    .anyMatch(awaited -> line.isFor(awaited)
                            && awaited.op().takes()
                            && Search.of(awaited, instance, budget).accepts(match, false));
        }
    }
}
