package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.model.Nesting;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.StoredInstance;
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
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The instances that wait at one site, as a transaction sees them. Those with the same pattern stand in one line: first the stored
 * ones, then those that came in this transaction. Only a {@code Waker} lets a waiter go on. Any other instance leaves a match
 * for each waiter at its own action, which is why nobody overtakes an older waiter.
 *
 * <p>No wake-up is lost because of one invariant: whenever a stored waiter and a stored tuple match, an arrival covers that tuple.
 * A waiter is stored only after a look under the space's lock, which found no match or only such as older waiters will get; every
 * insert leaves an arrival; and a tuple keeps its arrival until its lines have been served.
 */
public final class WaitQueues {
    private static final int MAX_PAGE_ROWS = 10_000;

    /** How many of a line's waiters stay in memory when they are passed over. */
    private static final int MAX_KEPT_WAITERS = 1000;

    /** The lines of one shape in one table. */
    record Queue(long id, boolean anyStored, Map<List<Value>, WaitLine> lines) {}

    private record Newcomer(Waiter waiter, List<WaitLine> lines, Nesting.@Nullable Guard guard, long sinceMillis) {}

    private final Transaction transaction;
    private final StageSetup setup;
    private final TransactionCache workspace;
    private final TransactionBudget budget;
    private final SharedValues values;
    private final Map<Space, Map<Shape, Queue>> queues = new HashMap<>();
    private final SortedMap<Long, Waiter> loaded = new TreeMap<>();
    private final List<Newcomer> newcomers = new ArrayList<>();
    private final List<WaitLine> expected = new ArrayList<>();
    private final SortedSet<Long> dismissed = new TreeSet<>();

    /** The lines that may have a waiter and a match, in the order in which that was noticed. */
    public final Deque<WaitLine> toBeServed = new ArrayDeque<>();

    public WaitQueues(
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

    public boolean anyStored(Space space, Shape shape) {
        return queue(space, shape).anyStored();
    }

    public Step step(Waiter waiter) {
        return setup.texts().get(waiter.text).at(waiter.position);
    }

    /** The oldest waiter that is still in the line. */
    public @Nullable Waiter first(WaitLine line) {
        Waiter waiter = waiter(line, line.head);
        while (waiter != null && waiter.left) {
            waiter = waiter(line, ++line.head);
        }
        return waiter;
    }

    /** The place of the oldest waiter that is still in the line. It begins a pass, in which no waiter is left out. */
    public int front(WaitLine line) {
        if (line.hasForgotten) {
            line.hasForgotten = false;
            line.stored.forEach(waiter -> waiter.loads -= waiter.left ? 0 : 1);
            line.stored.clear();
            line.afterId = Seek.START;
            line.moreStored = true;
            line.head = 0;
        }
        first(line);
        return line.head;
    }

    /** Says that the waiter at this place wants none of the line's matches. A long line of those is not kept in memory. */
    public void passOver(WaitLine line, int index) {
        if (index - line.head >= MAX_KEPT_WAITERS && index < line.stored.size()) {
            Waiter waiter = line.stored.get(index);
            // Another line, or a timer, may have it too.
            if (waiter.loads == 1) {
                line.stored.set(index, Waiter.FORGOTTEN);
                line.hasForgotten = true;
                loaded.remove(waiter.id);
                budget.hold(-bytes(Objects.requireNonNull(waiter.row)));
            }
        }
    }

    /** The line's waiters that have been read and have not left. */
    public Stream<Waiter> known(WaitLine line) {
        return line.stored.subList(Math.min(line.head, line.stored.size()), line.stored.size()).stream()
                .filter(waiter -> !waiter.left);
    }

    /** Null behind the last. */
    public @Nullable Waiter waiter(WaitLine line, int index) {
        while (line.moreStored && index >= line.stored.size()) {
            readPages(List.of(line));
        }
        int newcomer = index - line.stored.size();
        return newcomer < 0
                ? line.stored.get(index)
                : newcomer < line.newcomers.size() ? line.newcomers.get(newcomer) : null;
    }

    /**
     * Puts an instance at the end of each of its lines.
     *
     * @param guard the one whose alert wakes it too
     */
    public Waiter enter(Instance instance, long deadlineMillis, Nesting.@Nullable Guard guard) {
        Waiter waiter = new Waiter(
                null, deadlineMillis, instance.text.id(), instance.step.position(), !instance.state.isInstance());
        waiter.instance = instance;
        List<WaitLine> lines = new ArrayList<>(1);
        for (Instance.Awaited awaited : instance.awaited()) {
            WaitLine line = line(awaited.space(), awaited.pattern());
            if (!lines.contains(line)) {
                lines.add(line);
                line.newcomers.add(waiter);
            }
        }
        budget.hold(instance);
        newcomers.add(new Newcomer(waiter, lines, guard, setup.ambient().nowMillis()));
        return waiter;
    }

    /** Removes a stored watcher, which need not have been read. */
    public void dismiss(long id) {
        dismissed.add(id);
        Optional.ofNullable(loaded.get(id)).ifPresent(watcher -> watcher.left = true);
    }

    /** Says that a tuple with this pattern may be there, and gives its line. */
    public WaitLine signal(Space space, Pattern pattern) {
        WaitLine line = line(space, pattern);
        line.pageRows++;
        signal(line);
        return line;
    }

    /** Tells the known lines that a tuple from this transaction matches. Others hear of it through its arrival. */
    public void offer(Space space, List<Value> tuple) {
        Map<Shape, Queue> shapes = queues.get(space);
        if (shapes != null) {
            shapes.forEach((shape, queue) -> {
                WaitLine line = queue.lines().isEmpty() ? null : queue.lines().get(shape.keyOf(tuple));
                if (line != null) {
                    line.offers++;
                    signal(line);
                }
            });
        }
    }

    private void signal(WaitLine line) {
        if (!line.toBeServed) {
            line.toBeServed = true;
            toBeServed.add(line);
        }
    }

    /** Says that {@link Reservations#matchFor} will be asked, so that {@link #prefetch} reads the line's waiters if it has a match. */
    public void expect(Space space, Pattern pattern) {
        if (anyStored(space, pattern.shape())) {
            expected.add(line(space, pattern));
        }
    }

    public void prefetch() {
        expected.removeIf(
                line -> workspace.cache(line.space).matches(line.pattern).firstKnown() == null);
        readFirstPages(expected);
        expected.clear();
    }

    /** Reads the first stored waiters of the lines that have none read, with one query for each shape. */
    public void readFirstPages(Collection<WaitLine> lines) {
        lines.stream()
                .distinct()
                .filter(line -> line.moreStored && line.stored.isEmpty())
                .collect(Collectors.groupingBy(line -> line.queue.id(), LinkedHashMap::new, Collectors.toList()))
                .values()
                .forEach(this::readPages);
    }

    private void readPages(List<WaitLine> lines) {
        List<Seek<String>> seeks = lines.stream()
                .map(line -> new Seek<>(line.key(), line.afterId, Math.min(line.pageRows, MAX_PAGE_ROWS)))
                .toList();
        List<Page<Waiters.Row>> pages =
                transaction.waiters().find(lines.get(0).queue.id(), seeks, TransactionBudget.READ_BYTES);
        for (int i = 0; i < pages.size(); i++) {
            WaitLine line = lines.get(i);
            Page<Waiters.Row> page = pages.get(i);
            page.rows().forEach(row -> line.stored.add(load(row)));
            line.afterId = page.lastId();
            line.moreStored = page.more();
            line.pageRows = 2 * seeks.get(i).rows();
        }
    }

    public Waiter load(Waiters.Row row) {
        Waiter known = loaded.computeIfAbsent(row.id(), id -> {
            StoredInstance stored = row.waiter().instance();
            budget.hold(bytes(row));
            Waiter waiter = new Waiter(
                    row,
                    row.waiter().deadlineMillis().orElse(Due.NEVER),
                    stored.text(),
                    stored.position(),
                    !stored.state().isInstance());
            waiter.left = dismissed.contains(id);
            return waiter;
        });
        known.loads++;
        return known;
    }

    private static long bytes(Waiters.Row row) {
        return TransactionBudget.ENTRY_BYTES
                + 2L * row.waiter().instance().bindings().length();
    }

    /** A stored waiter's bindings are parsed only when they are needed. */
    public Instance instance(Waiter waiter) {
        if (waiter.instance == null) {
            waiter.instance = Instance.restore(
                    Objects.requireNonNull(waiter.row).waiter().instance(),
                    setup.texts().get(waiter.text),
                    values);
        }
        return waiter.instance;
    }

    /** Null if no waiter can be in it. */
    @Nullable
    WaitLine lineIfAny(Space space, Pattern pattern) {
        Queue queue = queue(space, pattern.shape());
        return queue.anyStored() || queue.lines().containsKey(pattern.key()) ? line(space, pattern) : null;
    }

    private WaitLine line(Space space, Pattern pattern) {
        Queue queue = queue(space, pattern.shape());
        return queue.lines().computeIfAbsent(pattern.key(), key -> new WaitLine(queue, space, pattern));
    }

    private Queue queue(Space space, Shape shape) {
        return queues.computeIfAbsent(space, unused -> new LinkedHashMap<>()).computeIfAbsent(shape, unused -> {
            long id = queueId(setup.program(), space, shape);
            return new Queue(id, transaction.waiters().any(id), new HashMap<>());
        });
    }

    /** Removes the stored waiters that left, and stores the newcomers that did not. */
    public void write(Transaction into, Function<Instance, StoredInstance> rest) {
        for (Waiter waiter : loaded.values()) {
            if (waiter.left) {
                dismissed.add(waiter.id);
                values.release(Objects.requireNonNull(waiter.row).waiter().instance());
            }
        }
        if (!dismissed.isEmpty()) {
            into.waiters().remove(List.copyOf(dismissed));
        }
        List<Newcomer> staying =
                newcomers.stream().filter(newcomer -> !newcomer.waiter().left).toList();
        if (staying.isEmpty()) {
            return;
        }
        List<Long> ids = into.waiters()
                .add(staying.stream().map(newcomer -> row(newcomer, rest)).toList());
        List<Waiters.Wait> further = new ArrayList<>();
        for (int i = 0; i < ids.size(); i++) {
            Newcomer newcomer = staying.get(i);
            newcomer.waiter().id = ids.get(i);
            for (int branch = 1; branch < newcomer.lines().size(); branch++) {
                WaitLine line = newcomer.lines().get(branch);
                further.add(new Waiters.Wait(ids.get(i), branch, line.queue.id(), line.key()));
            }
            if (newcomer.guard() != null) {
                further.add(Waiters.Wait.forAlert(ids.get(i), newcomer.guard().id()));
            }
        }
        into.waiters().addWaits(setup.program(), further);
        announceUnsettledMatches(into);
    }

    private Waiters.Waiter row(Newcomer newcomer, Function<Instance, StoredInstance> rest) {
        Waiter waiter = newcomer.waiter();
        WaitLine line = newcomer.lines().isEmpty() ? null : newcomer.lines().get(0);
        return new Waiters.Waiter(
                setup.program(),
                rest.apply(instance(waiter)),
                line == null ? 0 : line.queue.id(),
                line == null ? "" : line.key(),
                newcomer.sinceMillis(),
                waiter.deadlineMillis == Due.NEVER ? OptionalLong.empty() : OptionalLong.of(waiter.deadlineMillis));
    }

    /**
     * Two kinds of match for a newcomer may have no arrival: one that a trigger on a user's table has put while no waiter was
     * stored, and one that a crowd of older waiters may all have passed over.
     */
    private void announceUnsettledMatches(Transaction into) {
        newcomers.stream()
                .flatMap(newcomer -> newcomer.lines().stream())
                .filter(line -> line.space.isSql() && (line.isInDoubt || workspace.mayHaveFedSpaces()))
                .distinct()
                .forEach(line -> {
                    TupleCache.Entry match =
                            workspace.matches(line.space, line.pattern).first();
                    if (match != null && !match.isAdded()) {
                        into.spaces()
                                .announce(
                                        setup.program(),
                                        List.of(new Spaces.Arrival(0, line.space, match.row.id(), match.row.id())));
                    }
                });
    }
}
