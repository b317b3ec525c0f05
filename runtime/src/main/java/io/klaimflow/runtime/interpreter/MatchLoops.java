package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Handler;
import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Notice;
import io.klaimflow.runtime.plan.StageRouter;
import io.klaimflow.runtime.program.SpaceRef;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.transaction.Search;
import io.klaimflow.runtime.transaction.SnapshotReader;
import io.klaimflow.runtime.transaction.TupleCache;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** {@code each}, {@code for} and {@code delete} over matches. Each first notes its matches in a snapshot, and then visits those that are left. */
final class MatchLoops {
    /** In place of a step's index: the loop is over. */
    private static final int NO_MORE = -3;

    /**
     * How far a loop has come. It is kept in a hidden binding.
     *
     * @param nowMillis when it began
     * @param key the values of its template then
     */
    private record Cursor(String store, long id, int chunks, int chunk, int index, long nowMillis, List<Value> key) {
        private static final int KEY_FROM = 6;

        static Cursor of(Value value) {
            List<Value> parts = ((Value.Seq) value).items();
            IntFunction<BigDecimal> number = at -> ((Value.Num) parts.get(at)).value();
            return new Cursor(
                    ((Value.Str) parts.get(0)).value(),
                    number.apply(1).longValue(),
                    number.apply(2).intValue(),
                    number.apply(3).intValue(),
                    number.apply(4).intValue(),
                    number.apply(5).longValue(),
                    parts.subList(KEY_FROM, parts.size()));
        }

        Value toValue() {
            List<Value> parts = new ArrayList<>(List.of(
                    new Value.Str(store),
                    Value.Num.of(id),
                    Value.Num.of(chunks),
                    Value.Num.of(chunk),
                    Value.Num.of(index),
                    Value.Num.of(nowMillis)));
            parts.addAll(key);
            return Value.Seq.of(parts);
        }

        boolean isAtEnd() {
            return chunk == chunks;
        }

        Cursor next(SnapshotReader reader) {
            return index + 1 < reader.size(chunk) ? at(chunk, index + 1) : at(chunk + 1, 0);
        }

        Cursor at(int newChunk, int newIndex) {
            return new Cursor(store, id, chunks, newChunk, newIndex, nowMillis, key);
        }
    }

    private record Loop(Search search, SnapshotReader reader) {}

    private final TurnScheduler scheduler;
    private final Parts parts;
    private final Map<Long, Loop> running = new HashMap<>();

    MatchLoops(TurnScheduler scheduler, Parts parts) {
        this.scheduler = scheduler;
        this.parts = parts;
    }

    /**
     * Goes to the next match, binds it and gives the body. A {@code delete} removes some matches, and gives its own step if there are
     * more.
     */
    int step(Task task, Step step, Op.Scan scan, SpaceRef target) {
        Instance instance = task.instance();
        task.turn().noteRead(target.space(), step);
        // A for may find the cursor of an outer loop, if an eval in that has started the instance.
        if (scan.kind() == Op.Scan.Kind.FOR || instance.frame[scan.cursor()] == null) {
            instance.frame[scan.cursor()] = null;
            if (!begin(instance, scan, target)) {
                parts.history().note(instance, step, Event.Kind.UNMATCHED, List.of());
                return scan.after();
            }
        }
        Cursor cursor = Cursor.of(Objects.requireNonNull(instance.frame[scan.cursor()]));
        Loop loop = running.get(cursor.id());
        if (loop == null) {
            loop = open(search(instance, scan, target, cursor.key(), cursor.nowMillis()), cursor.id());
        }
        try {
            int next = scan.takes()
                    ? delete(instance, step, scan, loop, cursor)
                    : visit(instance, step, scan, loop, cursor);
            if (next == NO_MORE) {
                release(instance, scan);
                return scan.after();
            }
            return next;
        } catch (Failure failure) {
            // The first step of a for has no cursor to keep, so its retry begins again.
            if (scan.kind() == Op.Scan.Kind.FOR) {
                release(instance, scan);
            }
            throw failure;
        }
    }

    private boolean begin(Instance instance, Op.Scan scan, SpaceRef target) {
        List<Value> key = instance.evaluate(scan.template().actuals(), parts.budget());
        Handler.Saved.keep(scan.saved(), instance.frame);
        long now = parts.budget().nowMillis();
        long id = parts.ids().getAsLong();
        Search search = search(instance, scan, target, key, now);
        String store = parts.setup().stage().store();
        Limits.checkTuple(List.of(
                new Cursor(store, id, Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE, now, key).toValue()));
        // A delete whose condition fails takes nothing. A loop meets the failure when it comes to that match.
        int chunks = parts.snapshots()
                .create(id, search, row -> scan.takes() ? search.accepts(row) : search.accepts(row, true));
        if (chunks > 0) {
            instance.frame[scan.cursor()] = new Cursor(store, id, chunks, 0, 0, now, key).toValue();
            open(search, id);
        }
        return chunks > 0;
    }

    private Search search(Instance instance, Op.Scan scan, SpaceRef target, List<Value> key, long nowMillis) {
        @Nullable Value[] atStart = instance.frame.clone();
        Handler.Saved.restore(scan.saved(), atStart);
        Pattern pattern = target.wrap(new Pattern(scan.template().shape(), key));
        return new Search(target, pattern, scan.template(), atStart, parts.budget(), nowMillis);
    }

    private Loop open(Search search, long id) {
        Loop loop =
                new Loop(search, new SnapshotReader(parts.snapshots(), parts.workspace(), parts.budget(), id, search));
        running.put(id, loop);
        return loop;
    }

    private int visit(Instance instance, Step step, Op.Scan scan, Loop loop, Cursor from) {
        for (Cursor at = from; !at.isAtEnd(); at = at.next(loop.reader())) {
            Spaces.Row row = loop.reader().row(at.chunk(), at.index());
            if (row != null && loop.search().accepts(row)) {
                List<Value> tuple = loop.search().target.unwrap(row.requireTuple());
                Actions.bind(instance, scan.template(), tuple);
                parts.history().note(instance, step, Event.Kind.MATCHED, tuple);
                instance.frame[scan.cursor()] = at.next(loop.reader()).toValue();
                return scan.body();
            }
        }
        return NO_MORE;
    }

    /** Removes what is left of one chunk. The newest go first, since rows that refer to others of their table tend to be the later ones. */
    private int delete(Instance instance, Step step, Op.Scan scan, Loop loop, Cursor from) {
        List<TupleCache.Entry> entries = new ArrayList<>();
        int chunk = from.chunks() - 1 - from.chunk();
        for (int index = 0; index < loop.reader().size(chunk); index++) {
            Spaces.Row row = loop.reader().row(chunk, index);
            if (row != null && loop.search().accepts(row)) {
                entries.add(loop.reader().entry(chunk, index));
            }
        }
        Cursor at = from.at(from.chunk() + 1, 0);
        parts.workspace()
                .delete(loop.search().space(), entries, parts.turnCounter().count() - 1);
        parts.history().note(instance, step, Event.Kind.DELETED, List.of(Value.Num.of(entries.size())));
        instance.frame[scan.cursor()] = at.toValue();
        return at.isAtEnd() ? NO_MORE : step.index();
    }

    /** Ends the loop, if the instance is in the middle of it. */
    void release(Instance instance, Op.Scan scan) {
        Value value = instance.frame[scan.cursor()];
        if (value == null) {
            return;
        }
        instance.frame[scan.cursor()] = null;
        Cursor cursor = Cursor.of(value);
        running.remove(cursor.id());
        if (parts.setup().stage().wayToStore(cursor.store()) == StageRouter.Way.HERE) {
            parts.snapshots().release(cursor.id());
        } else {
            scheduler.send(instance.blank(new Notice(Notice.Kind.RELEASE, cursor.store(), cursor.id()), null));
        }
    }

    /** The tuples that the instance's loop is known to visit next. */
    Stream<List<Value>> upcoming(Instance instance, Op.Scan scan) {
        Value value = instance.frame[scan.cursor()];
        Cursor cursor = value == null ? null : Cursor.of(value);
        Loop loop = cursor == null || cursor.isAtEnd() ? null : running.get(cursor.id());
        return cursor == null || loop == null
                ? Stream.empty()
                : loop.reader().upcoming(cursor.chunk(), cursor.index()).map(loop.search().target::unwrap);
    }
}
