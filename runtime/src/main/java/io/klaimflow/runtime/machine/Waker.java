package io.klaimflow.runtime.machine;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Limit;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.Waiters;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.LongStream;

/** Fills a transaction with the stored instances that can go on: those with a new tuple, a due timer or a turn. */
public final class Waker {
    /** Arrivals this close are read with one query, and what lies between them too. */
    private static final long NEAR_ROWS = 64;

    private final Transaction transaction;
    private final Setting setting;
    private final Machine machine;
    private final WaitingRoom waitingRoom;
    private final Intake intake;
    private final Budget budget;

    Waker(
            Transaction transaction,
            Setting setting,
            Machine machine,
            WaitingRoom waitingRoom,
            Intake intake,
            Budget budget) {
        this.transaction = transaction;
        this.setting = setting;
        this.machine = machine;
        this.waitingRoom = waitingRoom;
        this.intake = intake;
        this.budget = budget;
    }

    /**
     * Takes what there is room for. The kinds of work take turns at going first, so that a flood of one cannot starve
     * another. Call it before anything looks into a space: a look from before an arrival was read could miss its tuple.
     *
     * @param awaited the shapes that the program can wait for, in each table
     * @param turn one more than last time
     */
    public void wake(Map<Space, Set<Shape>> awaited, TablePoll tables, long turn) {
        if (intake.room() == 0) {
            return;
        }
        List<Spaces.Arrival> arrivals = transaction.spaces().arrivals(setting.program(), intake.room());
        List<Runnable> kinds =
                List.of(this::takeReady, () -> follow(arrivals, awaited), this::fireTimers, () -> follow(tables));
        for (int i = 0; i < kinds.size() && intake.room() > 0; i++) {
            kinds.get(Math.floorMod(turn + i, kinds.size())).run();
        }
    }

    private void takeReady() {
        for (StoredInstance stored :
                transaction.ready().take(setting.program(), new Limit(intake.room(), Budget.READ_BYTES))) {
            machine.admitStored(Instance.restore(stored, setting.texts()));
        }
    }

    /** Serves the waiters whose tuples have come, beginning with the oldest arrival. */
    private void follow(List<Spaces.Arrival> arrivals, Map<Space, Set<Shape>> awaited) {
        int rowsLeft = intake.room();
        List<Stretch> stretches = stretches(arrivals);
        for (Stretch stretch : stretches) {
            List<Shape> shapes = awaited.getOrDefault(stretch.space, Set.of()).stream()
                    .filter(shape -> waitingRoom.anyStored(stretch.space, shape))
                    .toList();
            stretch.seen = shapes.isEmpty() ? stretch.lastRow : stretch.firstRow - 1;
            while (stretch.seen < stretch.lastRow && rowsLeft > 0) {
                Spaces.Rows rows = transaction
                        .spaces()
                        .scan(stretch.space, stretch.seen, stretch.lastRow, new Limit(rowsLeft, Budget.READ_BYTES));
                rows.readable().forEach(row -> stir(stretch, shapes, row));
                rowsLeft -= rows.readable().size() + rows.unreadable().size();
                stretch.seen = lastId(rows).orElse(stretch.lastRow);
            }
        }
        waitingRoom.serve();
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
                spaces.announce(setting.program(), List.of(new Spaces.Arrival(0, stretch.space, done, done)));
                break;
            }
        }
        if (!settled.isEmpty()) {
            spaces.settle(settled);
        }
    }

    /** Ends the waits whose time is up. A match that is there wins, after the older waiters in its line. */
    private void fireTimers() {
        Map<WaitingRoom.Waiter, WaitingRoom.Line> due = new LinkedHashMap<>();
        Limit limit = new Limit(intake.room(), Budget.READ_BYTES);
        for (Waiters.Row row :
                transaction.waiters().due(setting.program(), setting.ambient().nowMillis(), limit)) {
            WaitingRoom.Waiter waiter = waitingRoom.load(row);
            Instance instance = waiter.instance;
            if (waiter.left) {
                continue;
            }
            instance.awaited()
                    .ifPresentOrElse(
                            awaited -> due.put(waiter, waitingRoom.stir(awaited.space(), awaited.pattern())),
                            () -> machine.timeOut(waiter));
        }
        waitingRoom.serve();
        machine.timeOutUnserved(due);
    }

    /** Serves the waiters whose rows have been seen in users' tables. */
    private void follow(TablePoll poll) {
        poll.takeFinds(transaction).forEach(find -> waitingRoom.stir(find.table(), find.pattern()));
        waitingRoom.serve();
    }

    private void stir(Stretch stretch, List<Shape> shapes, Spaces.Row row) {
        budget.hold(Budget.weigh(row.tuple()));
        for (Shape shape : shapes) {
            List<Value> key = shape.keyOf(row.tuple());
            if (key != null) {
                stretch.stirred.add(new Stirred(row.id(), waitingRoom.stir(stretch.space, new Pattern(shape, key))));
            }
        }
    }

    private static OptionalLong lastId(Spaces.Rows rows) {
        return LongStream.concat(
                        rows.readable().stream().mapToLong(Spaces.Row::id),
                        rows.unreadable().stream().mapToLong(Spaces.Unreadable::id))
                .max();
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

    private record Stirred(long row, WaitingRoom.Line line) {}

    /** Neighbouring arrivals in one table. It begins where the oldest of them does, so that one always gets on. */
    private static final class Stretch {
        final Space space;
        final long firstRow;
        final List<Spaces.Arrival> arrivals = new ArrayList<>();
        final List<Stirred> stirred = new ArrayList<>();
        long lastRow;
        long seen;

        Stretch(Spaces.Arrival first) {
            space = first.space();
            firstRow = first.firstRow();
            lastRow = first.lastRow();
            arrivals.add(first);
        }

        OptionalLong firstCrowdedRow() {
            return stirred.stream()
                    .filter(each -> each.line().blocked)
                    .mapToLong(Stirred::row)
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
