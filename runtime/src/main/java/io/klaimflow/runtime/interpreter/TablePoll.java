package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.instance.ValueCache;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.runtime.store.Waiters;
import io.klaimflow.runtime.transaction.Search;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.TransactionBudget;
import io.klaimflow.runtime.transaction.TransactionCache;
import io.klaimflow.runtime.transaction.TupleCache;
import io.klaimflow.runtime.transaction.WaitQueues;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Looks for rows that waiters want in users' tables, which tell nobody of their changes. Each look goes through all
 * waiters' keys, so the longer one takes, the longer the pause after it.
 */
public final class TablePoll {
    private static final int KEYS_PER_QUERY = 1000;
    private static final long MIN_PAUSE_MILLIS = 200;
    private static final int PAUSE_PER_LOOK = 20;

    record Find(Space table, Pattern pattern) {}

    private record Watch(Space table, Shape shape, long queue) {}

    private final StageSetup setup;
    private final List<Watch> watches = new ArrayList<>();
    private long lookedAtMillis;
    private long pauseMillis;
    private List<Find> finds = List.of();

    /** @param awaited the shapes that the program can wait for, in each table */
    public TablePoll(StageSetup setup, Map<Space, Set<Shape>> awaited) {
        this.setup = setup;
        awaited.forEach((space, shapes) -> {
            if (space.isUserTable() && setup.stage().holds(space)) {
                shapes.forEach(shape ->
                        watches.add(new Watch(space, shape, WaitQueues.queueId(setup.program(), space, shape))));
            }
        });
    }

    /** Looks, unless the pause is not over. Says whether some waiter's row has been seen. */
    public boolean lookIfDue(Transaction transaction) {
        long since = setup.ambient().elapsedMillis() - lookedAtMillis;
        return (since >= pauseMillis || since < 0) && look(transaction);
    }

    /** Says whether some waiter's row is there. */
    public boolean look(Transaction transaction) {
        long start = setup.ambient().elapsedMillis();
        List<Find> found = new ArrayList<>();
        watches.forEach(watch -> look(transaction, watch, found));
        finds = found;
        lookedAtMillis = setup.ambient().elapsedMillis();
        // After a find there may be more than this look had room for.
        pauseMillis = found.isEmpty() ? Math.max(MIN_PAUSE_MILLIS, PAUSE_PER_LOOK * (lookedAtMillis - start)) : 0;
        return !found.isEmpty();
    }

    /** Hands over what has been seen. It is only a hint: the rows may be gone by now. */
    List<Find> takeFinds(Transaction transaction) {
        if (finds.isEmpty()) {
            lookIfDue(transaction);
        }
        List<Find> taken = finds;
        finds = List.of();
        return taken;
    }

    private void look(Transaction transaction, Watch watch, List<Find> found) {
        String afterKey = "";
        while (found.size() < KEYS_PER_QUERY) {
            List<Waiters.Row> waiters = transaction
                    .waiters()
                    .byKey(watch.queue(), afterKey, new Limit(KEYS_PER_QUERY, TransactionBudget.READ_BYTES));
            if (waiters.isEmpty()) {
                return;
            }
            Waiters.Row last = waiters.get(waiters.size() - 1);
            afterKey = last.waiter().key();
            Set<Pattern> wanted = wanted(transaction, watch, waiters);
            // Waiters with one key may each have a condition of their own.
            for (Page<Waiters.Row> page = new Page<>(List.of(), last.id(), hasCondition(watch)); page.more(); ) {
                page = transaction
                        .waiters()
                        .find(
                                watch.queue(),
                                List.of(new Seek<>(afterKey, page.lastId(), KEYS_PER_QUERY)),
                                TransactionBudget.READ_BYTES)
                        .get(0);
                wanted.addAll(wanted(transaction, watch, page.rows()));
            }
            wanted.forEach(pattern -> found.add(new Find(watch.table(), pattern)));
        }
    }

    private boolean hasCondition(Watch watch) {
        return setup.texts().all().stream()
                .flatMap(text -> text.program().steps().stream())
                .anyMatch(step -> step.op() instanceof Op.Await await
                        && await.template().where() != null
                        && await.template().shape().equals(watch.shape()));
    }

    /** The patterns for which one of the waiters has a row. */
    private Set<Pattern> wanted(Transaction transaction, Watch watch, List<Waiters.Row> waiters) {
        TransactionBudget budget = new TransactionBudget(setup.ambient(), setup.limits(), () -> {});
        SharedValues values = SharedValues.of(transaction, new ValueCache());
        List<Search> searches = new ArrayList<>();
        for (Waiters.Row row : waiters) {
            StoredInstance stored = row.waiter().instance();
            Instance waiter = Instance.restore(stored, setup.texts().get(stored.text()), values);
            waiter.awaited().stream()
                    .filter(awaited -> awaited.space().equals(watch.table())
                            && awaited.pattern().shape().equals(watch.shape()))
                    .forEach(awaited -> searches.add(Search.of(awaited, waiter, budget)));
        }
        UserRows table = transaction.rows(setup.stage().table(watch.table()));
        TupleCache rows = new TupleCache(table, budget);
        searches.forEach(search -> rows.matches(search.pattern).expect(false));
        rows.prefetch();
        Set<Pattern> wanted = new LinkedHashSet<>();
        for (Search search : searches) {
            TupleCache.Entry first = wanted.contains(search.pattern)
                    ? null
                    : rows.matches(search.pattern).first();
            if (first != null && search.accepts(first.row, true)) {
                wanted.add(search.pattern);
            } else if (first != null) {
                table.scan(
                        search.pattern,
                        search.bounds(),
                        row -> !(search.accepts(TransactionCache.row(row), true) && wanted.add(search.pattern)));
            }
        }
        return wanted;
    }
}
