package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Page;
import io.klaimflow.runtime.store.Seek;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.StoredInstance;
import io.klaimflow.runtime.store.Waiters;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The instances that wait at one site, as a transaction sees them. Those with the same pattern stand in one line: first the
 * stored ones, then those that came in this transaction. Every {@code in} and {@code read} joins its line, even when a match is
 * there, which is why nobody overtakes an older waiter.
 *
 * <p>No wake-up is lost because of one invariant: whenever a stored waiter and a stored tuple match, an arrival covers that
 * tuple. A waiter is stored only behind an older one or after a look under the space's lock; every insert leaves an arrival;
 * and a tuple keeps an arrival while one of its lines is {@link Line#blocked}.
 */
public final class WaitingRoom {
    private static final int LONGEST_PLAIN_KEY = 64;

    static final class Waiter {
        final Instance instance;
        private final long sinceMillis;
        private final OptionalLong deadlineMillis;
        private final boolean stored;
        boolean left;

        private Waiter(Instance instance, long sinceMillis, OptionalLong deadlineMillis, boolean stored) {
            this.sinceMillis = sinceMillis;
            this.stored = stored;
            this.instance = instance;
            this.deadlineMillis = deadlineMillis;
        }
    }

    static final class Line {
        private final Queue queue;
        private final Pattern pattern;
        private final Deque<Waiter> stored = new ArrayDeque<>(1);
        private final Deque<Waiter> newcomers = new ArrayDeque<>(1);
        private final SpaceCache.Matches matches;
        private long afterId = Seek.START;
        private boolean moreStored;
        private int pageRows = 1;
        private boolean stirred;

        /** Whether a match was left to stored waiters that this transaction had no room for. */
        boolean blocked;

        private Line(Queue queue, Pattern pattern, SpaceCache.Matches matches) {
            this.queue = queue;
            this.pattern = pattern;
            this.matches = matches;
            this.moreStored = queue.anyStored();
        }

        private boolean mayHoldWaiters() {
            return moreStored || !stored.isEmpty() || !newcomers.isEmpty();
        }

        private boolean needsPage() {
            return moreStored && stored.isEmpty();
        }

        private String key() {
            String json = Json.writeTuple(pattern.key());
            // Short keys stay as they are, so that keys that come in order stay close in the index.
            return json.length() <= LONGEST_PLAIN_KEY ? json : Hashes.hex(json, 40);
        }
    }

    /** The lines of one shape in one table. */
    private record Queue(long id, boolean anyStored, Map<List<Value>, Line> lines) {}

    private record Newcomer(Waiter waiter, @Nullable Line line) {}

    private final Waiters waiters;
    private final Setting setting;
    private final Workspace workspace;
    private final Budget budget;
    private final Intake intake;
    private final BiConsumer<Instance, List<Value>> onMatch;
    private final Map<Space, Map<Shape, Queue>> queues = new HashMap<>();
    private final SortedMap<Long, Waiter> loaded = new TreeMap<>();
    private final List<Newcomer> newcomers = new ArrayList<>();
    private List<Line> stirred = new ArrayList<>();

    /**
     * A room whose stored waiters leave only while the intake has room.
     *
     * @param onMatch gets each waiter that is served, and its tuple as it lies in the table
     */
    WaitingRoom(
            Waiters waiters,
            Setting setting,
            Workspace workspace,
            Budget budget,
            Intake intake,
            BiConsumer<Instance, List<Value>> onMatch) {
        this.waiters = waiters;
        this.setting = setting;
        this.workspace = workspace;
        this.budget = budget;
        this.intake = intake;
        this.onMatch = onMatch;
    }

    boolean anyStored(Space space, Shape shape) {
        return queue(space, shape).anyStored();
    }

    /** The pattern's line, which the next {@link #serve} will look at. */
    Line stir(Space space, Pattern pattern) {
        Queue queue = queue(space, pattern.shape());
        Line line = queue.lines().get(pattern.key());
        if (line == null) {
            line = new Line(queue, pattern, workspace.of(space).matches(pattern));
            queue.lines().put(pattern.key(), line);
        }
        line.pageRows++;
        stir(line);
        return line;
    }

    /** Stirs the known lines that a tuple from this transaction matches. Others hear of it through its arrival. */
    void offer(Space space, List<Value> tuple) {
        Map<Shape, Queue> shapes = queues.get(space);
        if (shapes != null) {
            shapes.forEach((shape, queue) -> {
                Line line = queue.lines().get(shape.keyOf(tuple));
                if (line != null) {
                    stir(line);
                }
            });
        }
    }

    /** Puts an instance at the end of a line, or of none if it only sleeps. */
    Waiter enter(Instance instance, @Nullable Line line, OptionalLong patienceMillis) {
        long now = setting.ambient().nowMillis();
        OptionalLong deadline =
                patienceMillis.isPresent() ? OptionalLong.of(now + patienceMillis.getAsLong()) : patienceMillis;
        Waiter waiter = new Waiter(instance, now, deadline, false);
        newcomers.add(new Newcomer(waiter, line));
        if (line != null) {
            line.newcomers.add(waiter);
            line.matches.expect(takes(waiter));
        }
        return waiter;
    }

    Waiter load(Waiters.Row row) {
        return loaded.computeIfAbsent(row.id(), id -> {
            budget.hold(row.waiter().instance());
            Instance instance = Instance.restore(row.waiter().instance(), setting.texts());
            return new Waiter(instance, row.waiter().sinceMillis(), row.waiter().deadlineMillis(), true);
        });
    }

    void leave(Waiter waiter) {
        waiter.left = true;
        if (waiter.stored) {
            setting.witness().resumed(waiter.instance);
            intake.take(waiter.instance);
        }
    }

    /** Gives the matches that are there to the waiters in the stirred lines, oldest first. */
    void serve() {
        if (stirred.isEmpty()) {
            return;
        }
        List<Line> lines = stirred;
        stirred = new ArrayList<>();
        readAhead(lines);
        for (Line line : lines) {
            line.stirred = false;
            serve(line);
        }
    }

    /** Reads the lines' stored waiters and tuples in a few queries, and each only where the other may be there. */
    private void readAhead(List<Line> lines) {
        workspace.prefetch();
        Map<Long, List<Line>> unread = new LinkedHashMap<>();
        for (Line line : lines) {
            if (line.needsPage() && (line.newcomers.isEmpty() || line.matches.first() != null)) {
                unread.computeIfAbsent(line.queue.id(), id -> new ArrayList<>()).add(line);
            }
        }
        for (List<Line> ofOneQueue : unread.values()) {
            readPages(ofOneQueue);
            ofOneQueue.forEach(line -> line.stored.forEach(waiter -> line.matches.expect(takes(waiter))));
        }
        workspace.prefetch();
    }

    private void serve(Line line) {
        while (line.mayHoldWaiters()) {
            SpaceCache.Entry match = line.matches.first();
            if (match == null) {
                return;
            }
            if (line.needsPage()) {
                readPages(List.of(line));
                continue;
            }
            boolean isStored = !line.stored.isEmpty();
            if (isStored && intake.room() == 0) {
                line.blocked = true;
                return;
            }
            Waiter waiter = (isStored ? line.stored : line.newcomers).remove();
            if (!waiter.left) {
                leave(waiter);
                match.gone = takes(waiter);
                onMatch.accept(waiter.instance, match.tuple);
            }
        }
    }

    private void readPages(List<Line> lines) {
        List<Seek<String>> seeks = lines.stream()
                .map(line -> new Seek<>(line.key(), line.afterId, Math.min(line.pageRows, intake.room() + 1)))
                .toList();
        List<Page<Waiters.Row>> pages = waiters.find(lines.get(0).queue.id(), seeks, Budget.READ_BYTES);
        for (int i = 0; i < pages.size(); i++) {
            Line line = lines.get(i);
            Page<Waiters.Row> page = pages.get(i);
            page.rows().forEach(row -> line.stored.add(load(row)));
            line.afterId = page.lastId();
            line.moreStored = page.more();
            line.pageRows = 2 * seeks.get(i).rows();
        }
    }

    private void stir(Line line) {
        if (!line.stirred) {
            line.stirred = true;
            stirred.add(line);
        }
    }

    private Queue queue(Space space, Shape shape) {
        return queues.computeIfAbsent(space, unused -> new LinkedHashMap<>()).computeIfAbsent(shape, unused -> {
            long id = queueId(setting.program(), space, shape);
            return new Queue(id, waiters.any(id), new HashMap<>());
        });
    }

    /** What the stored waiters for one shape in one table are filed under. */
    public static long queueId(String program, Space space, Shape shape) {
        return ByteBuffer.wrap(Hashes.sha256(String.join("\n", program, space.code(), shape.code())))
                .getLong();
    }

    private static boolean takes(Waiter waiter) {
        return waiter.instance.step.op() instanceof Op.Await await && await.takes();
    }

    /** Removes the stored waiters that left, and stores the newcomers that did not. */
    void write(Waiters into) {
        List<Long> left = loaded.entrySet().stream()
                .filter(entry -> entry.getValue().left)
                .map(Map.Entry::getKey)
                .toList();
        if (!left.isEmpty()) {
            into.remove(left);
        }
        List<Waiters.Waiter> staying = new ArrayList<>();
        for (Newcomer newcomer : newcomers) {
            Waiter waiter = newcomer.waiter();
            Line line = newcomer.line();
            if (!waiter.left) {
                StoredInstance instance = waiter.instance.store();
                budget.hold(instance);
                setting.witness().stored(instance);
                staying.add(new Waiters.Waiter(
                        setting.program(),
                        instance,
                        line == null ? 0 : line.queue.id(),
                        line == null ? "" : line.key(),
                        waiter.sinceMillis,
                        waiter.deadlineMillis));
            }
        }
        if (!staying.isEmpty()) {
            into.add(staying);
        }
    }
}
