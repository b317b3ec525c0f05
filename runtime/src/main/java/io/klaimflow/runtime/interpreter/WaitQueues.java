package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Keys;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import io.klaimflow.runtime.store.Waiters;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The instances that wait at one site, as a transaction sees them. Those with the same pattern stand in one line: first the stored
 * ones, then those that came in this transaction. Only a {@link Waker} lets a waiter go on. Any other instance leaves a match
 * for each waiter at its own action, which is why nobody overtakes an older waiter.
 *
 * <p>No wake-up is lost because of one invariant: whenever a stored waiter and a stored tuple match, an arrival covers that tuple.
 * A waiter is stored only after a look under the space's lock, which found no match or only such as older waiters will get; every
 * insert leaves an arrival; and a tuple keeps its arrival until its lines have been served.
 */
public final class WaitQueues {
    /** A newcomer that finds this many older waiters and as many matches lets them all go first. */
    private static final int MAX_OLDER_WAITERS = 10_000;

    static final class Waiter {
        private final Waiters.@Nullable Row row;
        private final OptionalLong deadlineMillis;
        private @Nullable Instance instance;
        private final String text;
        private final int position;
        boolean left;

        private Waiter(Waiters.Row row) {
            this.row = row;
            this.deadlineMillis = row.waiter().deadlineMillis();
            this.text = row.waiter().instance().text();
            this.position = row.waiter().instance().position();
        }

        private Waiter(Instance instance, OptionalLong deadlineMillis) {
            this.row = null;
            this.deadlineMillis = deadlineMillis;
            this.instance = instance;
            this.text = instance.text.id();
            this.position = instance.step.position();
        }

        boolean isStored() {
            return row != null;
        }

        @Nullable
        Parent parent() {
            return row == null ? null : row.waiter().instance().parent();
        }
    }

    static final class Line {
        final Space space;
        final Pattern pattern;
        private final Queue queue;
        private final List<Waiter> stored = new ArrayList<>(1);
        private final List<Waiter> newcomers = new ArrayList<>(1);
        private long afterId = Seek.START;
        private boolean moreStored;
        private int pageRows = 1;

        /** The waiters before this one have left. */
        private int head;

        /** Whether it is among those that may have a waiter and a match. */
        boolean toBeServed;

        private Line(Queue queue, Space space, Pattern pattern) {
            this.queue = queue;
            this.space = space;
            this.pattern = pattern;
            this.moreStored = queue.anyStored();
        }

        private String key() {
            return Keys.spell(Json.writeTuple(pattern.key()));
        }
    }

    /** The lines of one shape in one table. */
    private record Queue(long id, boolean anyStored, Map<List<Value>, Line> lines) {}

    private record Newcomer(Waiter waiter, @Nullable Line line, long sinceMillis) {}

    private final Transaction transaction;
    private final StageSetup setup;
    private final TransactionCache workspace;
    private final TransactionBudget budget;
    private final SharedValues values;
    private final Map<Space, Map<Shape, Queue>> queues = new HashMap<>();
    private final SortedMap<Long, Waiter> loaded = new TreeMap<>();
    private final List<Newcomer> newcomers = new ArrayList<>();
    private final List<Line> expected = new ArrayList<>();

    /** The lines that may have a waiter and a match, in the order in which that was noticed. */
    final Deque<Line> toBeServed = new ArrayDeque<>();

    WaitQueues(
            Transaction transaction,
            StageSetup setup,
            TransactionCache workspace,
            TransactionBudget budget,
            SharedValues values) {
        this.transaction = transaction;
        this.setup = setup;
        this.workspace = workspace;
        this.budget = budget;
        this.values = values;
    }

    /** What the stored waiters for one shape in one table are filed under. */
    public static long queueId(String program, Space space, Shape shape) {
        return ByteBuffer.wrap(Hashes.sha256(String.join("\n", program, space.code(), shape.code())))
                .getLong();
    }

    boolean anyStored(Space space, Shape shape) {
        return queue(space, shape).anyStored();
    }

    /** The oldest match that no older waiter at the instance's own action would take. */
    TupleCache.@Nullable Entry matchFor(Instance instance, Space space, Pattern pattern, TupleCache.Matches matches) {
        TupleCache.Entry first = matches.first();
        Queue queue = first == null ? null : queue(space, pattern.shape());
        if (queue == null || (!queue.anyStored() && !queue.lines().containsKey(pattern.key()))) {
            return first;
        }
        Line line = line(space, pattern);
        int[] next = {line.head};
        TupleCache.@Nullable Entry[] found = {null};
        matches.visit(match -> {
            Waiter older;
            do {
                older = next[0] - line.head < MAX_OLDER_WAITERS ? waiter(line, next[0]++) : null;
            } while (older != null && (older.left || !isAtSameAction(older, instance)));
            found[0] = older == null && next[0] - line.head < MAX_OLDER_WAITERS ? match : null;
            return older != null;
        });
        return found[0];
    }

    /** Nothing tells which action of another text is the same, so each that takes the same tuples counts. */
    private boolean isAtSameAction(Waiter older, Instance newcomer) {
        return older.text.equals(newcomer.text.id())
                ? older.position == newcomer.step.position()
                : ((Op.Await) setup.texts().get(older.text).at(older.position).op()).takes();
    }

    /** The oldest waiter that is still in the line. */
    @Nullable
    Waiter first(Line line) {
        Waiter waiter = waiter(line, line.head);
        while (waiter != null && waiter.left) {
            waiter = waiter(line, ++line.head);
        }
        return waiter;
    }

    /** The line's waiters that have been read and have not left. */
    Stream<Waiter> known(Line line) {
        return line.stored.subList(Math.min(line.head, line.stored.size()), line.stored.size()).stream()
                .filter(waiter -> !waiter.left);
    }

    private @Nullable Waiter waiter(Line line, int index) {
        while (line.moreStored && index >= line.stored.size()) {
            readPages(List.of(line));
        }
        int newcomer = index - line.stored.size();
        return newcomer < 0
                ? line.stored.get(index)
                : newcomer < line.newcomers.size() ? line.newcomers.get(newcomer) : null;
    }

    /** Puts an instance at the end of its line, or of none if it only sleeps. */
    void enter(Instance instance, OptionalLong patienceMillis) {
        long now = setup.ambient().nowMillis();
        Waiter waiter = new Waiter(
                instance,
                patienceMillis.isPresent() ? OptionalLong.of(now + patienceMillis.getAsLong()) : patienceMillis);
        Line line = instance.awaited()
                .map(awaited -> line(awaited.space(), awaited.pattern()))
                .orElse(null);
        budget.hold(instance);
        newcomers.add(new Newcomer(waiter, line, now));
        if (line != null) {
            line.newcomers.add(waiter);
        }
    }

    /** Says that a tuple with this pattern may be there, and gives its line. */
    Line signal(Space space, Pattern pattern) {
        Line line = line(space, pattern);
        line.pageRows++;
        signal(line);
        return line;
    }

    /** Tells the known lines that a tuple from this transaction matches. Others hear of it through its arrival. */
    void offer(Space space, List<Value> tuple) {
        Map<Shape, Queue> shapes = queues.get(space);
        if (shapes != null) {
            shapes.forEach((shape, queue) -> {
                Line line = queue.lines().isEmpty() ? null : queue.lines().get(shape.keyOf(tuple));
                if (line != null) {
                    signal(line);
                }
            });
        }
    }

    private void signal(Line line) {
        if (!line.toBeServed) {
            line.toBeServed = true;
            toBeServed.add(line);
        }
    }

    /** Says that {@link #matchFor} will be asked, so that {@link #prefetch} reads the line's waiters if it has a match. */
    void expect(Space space, Pattern pattern) {
        if (anyStored(space, pattern.shape())) {
            expected.add(line(space, pattern));
        }
    }

    void prefetch() {
        expected.removeIf(
                line -> workspace.cache(line.space).matches(line.pattern).firstKnown() == null);
        readFirstPages(expected);
        expected.clear();
    }

    /** Reads the first stored waiters of the lines that have none read, with one query for each shape. */
    void readFirstPages(Collection<Line> lines) {
        lines.stream()
                .distinct()
                .filter(line -> line.moreStored && line.stored.isEmpty())
                .collect(Collectors.groupingBy(line -> line.queue.id(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(this::readPages);
    }

    private void readPages(List<Line> lines) {
        List<Seek<String>> seeks = lines.stream()
                .map(line -> new Seek<>(line.key(), line.afterId, Math.min(line.pageRows, MAX_OLDER_WAITERS)))
                .toList();
        List<Page<Waiters.Row>> pages =
                transaction.waiters().find(lines.get(0).queue.id(), seeks, TransactionBudget.READ_BYTES);
        for (int i = 0; i < pages.size(); i++) {
            Line line = lines.get(i);
            Page<Waiters.Row> page = pages.get(i);
            page.rows().forEach(row -> line.stored.add(load(row)));
            line.afterId = page.lastId();
            line.moreStored = page.more();
            line.pageRows = 2 * seeks.get(i).rows();
        }
    }

    Waiter load(Waiters.Row row) {
        return loaded.computeIfAbsent(row.id(), id -> {
            budget.hold(TransactionBudget.ENTRY_BYTES
                    + 2L * row.waiter().instance().bindings().length());
            return new Waiter(row);
        });
    }

    /** A stored waiter's bindings are parsed only when they are needed. */
    Instance instance(Waiter waiter) {
        if (waiter.instance == null) {
            waiter.instance = Instance.restore(
                    Objects.requireNonNull(waiter.row).waiter().instance(),
                    setup.texts().get(waiter.text),
                    values);
        }
        return waiter.instance;
    }

    private Line line(Space space, Pattern pattern) {
        Queue queue = queue(space, pattern.shape());
        return queue.lines().computeIfAbsent(pattern.key(), key -> new Line(queue, space, pattern));
    }

    private Queue queue(Space space, Shape shape) {
        return queues.computeIfAbsent(space, unused -> new LinkedHashMap<>()).computeIfAbsent(shape, unused -> {
            long id = queueId(setup.program(), space, shape);
            return new Queue(id, transaction.waiters().any(id), new HashMap<>());
        });
    }

    /** Removes the stored waiters that left, and stores the newcomers that did not. */
    void write(Transaction into, OutgoingInstances outgoing) {
        List<Waiters.Row> left = loaded.values().stream()
                .filter(waiter -> waiter.left)
                .map(waiter -> Objects.requireNonNull(waiter.row))
                .toList();
        if (!left.isEmpty()) {
            into.waiters().remove(left.stream().map(Waiters.Row::id).toList());
            left.forEach(row -> values.release(row.waiter().instance()));
        }
        List<Waiters.Waiter> staying = new ArrayList<>();
        for (Newcomer newcomer : newcomers) {
            Waiter waiter = newcomer.waiter();
            Line line = newcomer.line();
            if (!waiter.left) {
                staying.add(new Waiters.Waiter(
                        setup.program(),
                        outgoing.rest(instance(waiter)),
                        line == null ? 0 : line.queue.id(),
                        line == null ? "" : line.key(),
                        newcomer.sinceMillis(),
                        waiter.deadlineMillis));
            }
        }
        if (!staying.isEmpty()) {
            into.waiters().add(staying);
            announceTuplesFromTables(into);
        }
    }

    /** A trigger on a user's table may have put a newcomer's tuple while no waiter was stored, and then it has left no arrival. */
    private void announceTuplesFromTables(Transaction into) {
        if (workspace.mayHaveFedSpaces()) {
            newcomers.stream()
                    .map(Newcomer::line)
                    .filter(line -> line != null && line.space.isSql())
                    .distinct()
                    .forEach(line -> {
                        TupleCache.Entry match =
                                workspace.matches(line.space, line.pattern).first();
                        if (match != null && match.row.id() != TupleCache.Entry.NO_ID) {
                            into.spaces()
                                    .announce(
                                            setup.program(),
                                            List.of(new Spaces.Arrival(0, line.space, match.row.id(), match.row.id())));
                        }
                    });
        }
    }
}
