package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.Waiters;
import java.util.ArrayList;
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
            afterKey = waiters.get(waiters.size() - 1).waiter().key();
            List<List<Value>> keys = waiters.stream()
                    .map(row -> row.waiter().instance().state().operands())
                    .distinct()
                    .toList();
            TupleCache rows = new TupleCache(
                    transaction.rows(setup.stage().table(watch.table())),
                    new TransactionBudget(setup.ambient(), setup.limits(), () -> {}));
            keys.forEach(key -> rows.matches(new Pattern(watch.shape(), key)).expect(false));
            rows.prefetch();
            keys.stream()
                    .map(key -> new Pattern(watch.shape(), key))
                    .filter(pattern -> rows.matches(pattern).first() != null)
                    .forEach(pattern -> found.add(new Find(watch.table(), pattern)));
        }
    }
}
