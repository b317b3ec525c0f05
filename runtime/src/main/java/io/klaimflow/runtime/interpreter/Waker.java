package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.Buckets;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.transaction.StageSetup;
import io.klaimflow.runtime.transaction.TransactionBudget;
import io.klaimflow.runtime.transaction.WaitLine;
import io.klaimflow.runtime.transaction.WaitQueues;
import io.klaimflow.runtime.transaction.Waiter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntSupplier;

/** Runs the stored instances that can go on: those with a new tuple, those with a due timer, and those that are ready. */
public record Waker(
        Transaction transaction,
        StageSetup setup,
        TurnScheduler scheduler,
        Parts parts,
        Interpreter interpreter,
        SharedValues values) {
    /** Arrivals this close are read with one query, and what lies between them too. */
    private static final long NEAR_ROWS = 64;

    /** Runs what there is room for. The kinds of work take turns at going first, so that a flood of one cannot starve another.
     *
     * @param arrivals read before anything looked into a space, since an earlier look could have missed an arrival's tuple
     * @param awaited the shapes that the program can wait for, in each table
     * @param turn one more than last time
     */
    public void wake(List<Spaces.Arrival> arrivals, Map<Space, Set<Shape>> awaited, TablePoll tables, long turn) {
        List<Runnable> kinds = List.of(
                this::takeReady, () -> follow(arrivals, awaited, Buckets.ALL), this::fireTimers, () -> follow(tables));
        for (int i = 0; i < kinds.size() && scheduler.hasRoom(); i++) {
            kinds.get(Math.floorMod(turn + i, kinds.size())).run();
        }
        serve();
    }

    private void takeReady() {
        resume(transaction
                .ready()
                .take(setup.program(), new Limit(parts.turnCounter().room(), TransactionBudget.READ_BYTES)));
    }

    /** Runs instances whose rows have been removed. Those that wait for what they put hear of it through its arrival. */
    public void resume(List<StoredInstance> instances) {
        for (StoredInstance stored : instances) {
            scheduler.admit(Instance.restore(stored, setup.texts().get(stored.text()), values));
            values.release(stored);
        }
        scheduler.run();
    }

    /** Gives the matches that are there to their waiters, oldest first. Each waiter has its whole turn before the next. */
    private void serve() {
        while (!parts.waitQueues().toBeServed.isEmpty() && scheduler.hasRoom()) {
            List<WaitLine> lines = List.copyOf(parts.waitQueues().toBeServed);
            readAhead(lines);
            for (int i = 0; i < lines.size(); i++) {
                if (!serve(lines.get(i), upcoming(lines.subList(i, lines.size())))) {
                    return;
                }
                parts.waitQueues().toBeServed.remove().toBeServed = false;
            }
        }
    }

    private void readAhead(List<WaitLine> lines) {
        parts.waitQueues().readFirstPages(lines);
        for (WaitLine line : lines) {
            parts.waitQueues().known(line).forEach(waiter -> {
                parts.workspace().cache(line.space).matches(line.pattern).expect(true);
                parts.expect(waiter.parent());
                if (parts.waitQueues().step(waiter).op() instanceof Op.Select) {
                    expectMatches(parts.waitQueues().instance(waiter));
                }
            });
        }
        parts.workspace().prefetch();
        parts.waitQueues().prefetch();
    }

    private void expectMatches(Instance waiter) {
        for (Instance.Awaited awaited : waiter.awaited()) {
            parts.workspace().cache(awaited.space()).matches(awaited.pattern()).expect(true);
        }
    }

    private Iterable<Instance> upcoming(List<WaitLine> lines) {
        return () -> lines.stream()
                .flatMap(parts.waitQueues()::known)
                .map(parts.waitQueues()::instance)
                .iterator();
    }

    /** Says whether the line has been served to its end. */
    private boolean serve(WaitLine line, Iterable<Instance> upcoming) {
        WaitQueues queues = parts.waitQueues();
        int place = queues.front(line);
        for (Waiter waiter; (waiter = queues.waiter(line, place)) != null; place++) {
            if (waiter.left) {
                continue;
            } else if (parts.workspace().matches(line.space, line.pattern).first() == null) {
                break;
            }
            Instance instance = queues.instance(waiter);
            IntSupplier choice = waiter.isWatcher ? () -> fire(instance) : interpreter.waits.choose(instance, line);
            if (choice == null) {
                queues.passOver(line, place);
                continue;
            } else if (!scheduler.mayStart(instance)) {
                return false;
            }
            int offers = line.offers;
            waiter.left = true;
            scheduler.wake(instance, waiter.isStored(), upcoming, task -> choice.getAsInt());
            // One that was passed over may want what this turn has put.
            place = line.offers == offers ? place : queues.front(line) - 1;
        }
        queues.front(line);
        return true;
    }

    private int fire(Instance watcher) {
        interpreter.guards.fire(watcher);
        return Interpreter.LEFT;
    }

    /** Leaves each lane the part of the arrivals that is in its buckets. */
    public void distribute(List<Spaces.Arrival> arrivals, List<Buckets> lanes) {
        List<Spaces.Arrival> merged = stretches(arrivals).stream()
                .map(stretch -> new Spaces.Arrival(0, stretch.space, stretch.firstRow, stretch.lastRow))
                .toList();
        lanes.forEach(buckets -> transaction.spaces().announce(setup.program(), merged, buckets));
        transaction.spaces().settle(arrivals.stream().map(Spaces.Arrival::id).toList());
    }

    /** Serves the waiters whose tuples have come and are in the buckets, beginning with the oldest arrival. */
    public void follow(List<Spaces.Arrival> arrivals, Map<Space, Set<Shape>> awaited, Buckets buckets) {
        int rowsLeft = parts.turnCounter().room();
        List<Stretch> stretches = stretches(arrivals);
        for (Stretch stretch : stretches) {
            List<Shape> shapes = awaited.getOrDefault(stretch.space, Set.of()).stream()
                    .filter(shape -> parts.waitQueues().anyStored(stretch.space, shape))
                    .toList();
            stretch.seen = shapes.isEmpty() ? stretch.lastRow : stretch.firstRow - 1;
            while (stretch.seen < stretch.lastRow && rowsLeft > 0) {
                Spaces.Rows rows = transaction
                        .spaces()
                        .scan(
                                stretch.space,
                                stretch.seen,
                                stretch.lastRow,
                                new Limit(rowsLeft, TransactionBudget.READ_BYTES));
                rows.readable().stream()
                        .filter(row -> buckets.holds(row.tuple().get(0)))
                        .forEach(row -> signal(stretch, shapes, row));
                rowsLeft -= rows.readable().size() + rows.unreadable().size();
                stretch.seen = rows.lastId().orElse(stretch.lastRow);
            }
        }
        serve();
        settle(stretches);
    }

    /**
     * Forgets the rows that have been seen, up to the first that has more waiters than there was room for. That one goes to the
     * back of the queue, or readers that loop could hold up every later wake-up for ever.
     */
    private void settle(List<Stretch> stretches) {
        Spaces spaces = transaction.spaces();
        List<Long> settled = new ArrayList<>();
        for (Stretch stretch : stretches) {
            OptionalLong crowded = stretch.firstCrowdedRow();
            long done = crowded.orElse(stretch.seen);
            for (Spaces.Arrival arrival : stretch.arrivals) {
                if (arrival.lastRow() <= done) {
                    settled.add(arrival.id());
                } else if (arrival.firstRow() <= done) {
                    spaces.narrow(arrival.id(), done + 1);
                }
            }
            if (crowded.isPresent()) {
                spaces.announce(setup.program(), List.of(new Spaces.Arrival(0, stretch.space, done, done)));
                break;
            }
        }
        if (!settled.isEmpty()) {
            spaces.settle(settled);
        }
    }

    /** Ends the waits whose time is up, or that have been alerted. A match that is there wins, after the older waiters in its line. */
    private void fireTimers() {
        Limit limit = new Limit(parts.turnCounter().room(), TransactionBudget.READ_BYTES);
        long now = setup.ambient().nowMillis();
        List<Waiter> due = transaction.waiters().due(setup.program(), now, limit).stream()
                .map(parts.waitQueues()::load)
                .distinct()
                .filter(waiter -> !waiter.left)
                .toList();
        List<Instance> instances =
                due.stream().map(parts.waitQueues()::instance).toList();
        for (Instance instance : instances) {
            instance.awaited().forEach(awaited -> parts.waitQueues().signal(awaited.space(), awaited.pattern()));
            parts.expect(instance.parent);
        }
        for (int i = 0; i < due.size(); i++) {
            serve();
            Instance instance = instances.get(i);
            if (!due.get(i).left) {
                if (!parts.waitQueues().toBeServed.isEmpty() || !scheduler.mayStart(instance)) {
                    return;
                }
                Waiter waiter = due.get(i);
                if (!waiter.isWatcher
                        && waiter.deadlineMillis > now
                        && interpreter.cancellations.staysPaused(instance)) {
                    parts.turnCounter().take(instance);
                    transaction.waiters().calm(waiter.id());
                    continue;
                }
                waiter.left = true;
                scheduler.wake(
                        instance,
                        true,
                        instances.subList(i + 1, instances.size()),
                        task -> waiter.isWatcher
                                ? fire(instance)
                                : interpreter.waits.wake(task, waiter.deadlineMillis));
            }
        }
    }

    /** Serves the waiters whose rows have been seen in users' tables. */
    private void follow(TablePoll poll) {
        poll.takeFinds(transaction).forEach(find -> parts.waitQueues().signal(find.table(), find.pattern()));
        serve();
    }

    private void signal(Stretch stretch, List<Shape> shapes, Spaces.Row row) {
        parts.budget().hold(TransactionBudget.ENTRY_BYTES);
        for (Shape shape : shapes) {
            List<Value> key = shape.keyOf(row.tuple());
            if (key != null) {
                stretch.signalled.add(
                        new Signalled(row.id(), parts.waitQueues().signal(stretch.space, new Pattern(shape, key))));
            }
        }
    }

    private static List<Stretch> stretches(List<Spaces.Arrival> oldestFirst) {
        List<Stretch> stretches = new ArrayList<>();
        Map<Space, Stretch> latest = new HashMap<>();
        for (Spaces.Arrival arrival : oldestFirst) {
            Stretch stretch = latest.get(arrival.space());
            if (stretch == null || !stretch.absorb(arrival)) {
                stretch = new Stretch(arrival);
                stretches.add(stretch);
                latest.put(arrival.space(), stretch);
            }
        }
        return stretches;
    }

    private record Signalled(long row, WaitLine line) {}

    /** Neighbouring arrivals in one table. It begins where the oldest of them does, so that one always gets on. */
    private static final class Stretch {
        final Space space;
        final long firstRow;
        final List<Spaces.Arrival> arrivals = new ArrayList<>();
        final List<Signalled> signalled = new ArrayList<>();
        long lastRow;
        long seen;

        Stretch(Spaces.Arrival first) {
            space = first.space();
            firstRow = first.firstRow();
            lastRow = first.lastRow();
            arrivals.add(first);
        }

        OptionalLong firstCrowdedRow() {
            return signalled.stream()
                    .filter(each -> each.line().toBeServed)
                    .mapToLong(Signalled::row)
                    .findFirst();
        }

        boolean absorb(Spaces.Arrival next) {
            if (next.firstRow() < firstRow || next.firstRow() - NEAR_ROWS > lastRow) {
                return false;
            }
            lastRow = Math.max(lastRow, next.lastRow());
            arrivals.add(next);
            return true;
        }
    }
}
