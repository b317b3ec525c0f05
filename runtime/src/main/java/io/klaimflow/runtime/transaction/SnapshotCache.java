package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Transaction;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The snapshots of loops over matches, as one transaction sees them. A snapshot says which rows a loop found when it began, so
 * that it visits none that came later. A short one that is over within its transaction is never stored.
 */
public final class SnapshotCache {
    private static final int CHUNK_ROWS = 1000;
    private static final int CHUNK_CHARS = 1 << 18;

    /** @param entry is there if this transaction has found the row in a space, and then the position is worked out from it */
    record Item(String position, TupleCache.@Nullable Entry entry) {}

    private static final class Snapshot {
        final Space space;
        final SortedMap<Integer, List<Item>> unwritten = new TreeMap<>();
        boolean isStored;

        /** Inside {@code atomic}, no loop outlives its block. */
        boolean isTemporary;

        int chunkRead = -1;
        List<Item> itemsRead = List.of();

        Snapshot(Space space, boolean isStored) {
            this.space = space;
            this.isStored = isStored;
        }
    }

    private final Transaction transaction;
    private final String program;
    private final TransactionCache workspace;
    private final TransactionBudget budget;
    private final Map<Long, Snapshot> open = new LinkedHashMap<>();
    private final List<Long> released = new ArrayList<>();
    private final IdentityHashMap<TupleCache.Entry, Long> addedIds = new IdentityHashMap<>();

    public SnapshotCache(
            Transaction transaction, String program, TransactionCache workspace, TransactionBudget budget) {
        this.transaction = transaction;
        this.program = program;
        this.workspace = workspace;
        this.budget = budget;
    }

    /**
     * Notes the matches that the test wants, and gives the number of chunks. If that is 0 or the test fails, there is no snapshot.
     */
    public int create(long id, Search search, Predicate<Spaces.Row> wanted) {
        Snapshot snapshot = new Snapshot(search.space(), false);
        snapshot.isTemporary = workspace.isInAtomic();
        open.put(id, snapshot);
        Chunker chunker = new Chunker(id, snapshot);
        try {
            if (search.space().isUserTable()) {
                workspace.scanTable(search, true, found -> {
                    budget.step();
                    return !wanted.test(TransactionCache.row(found))
                            || chunker.add(new Item(found.position(), null), 0);
                });
            } else {
                workspace.matches(search.space(), search.pattern).scan(entry -> {
                    budget.step();
                    return !wanted.test(entry.row) || chunker.add(new Item("", entry), weight(entry));
                });
            }
        } catch (Failure failure) {
            release(id);
            throw failure;
        }
        int chunks = chunker.finish();
        if (chunks == 0) {
            release(id);
        }
        return chunks;
    }

    private static long weight(TupleCache.Entry entry) {
        return entry.row.tuple().stream().mapToLong(Value::weight).sum();
    }

    /** Keeps the first chunk in memory, and those with tuples that have no row yet. */
    private final class Chunker {
        private final long id;
        private final Snapshot snapshot;
        private List<Item> items = new ArrayList<>();
        private long chars;
        private int chunks;

        Chunker(long id, Snapshot snapshot) {
            this.id = id;
            this.snapshot = snapshot;
        }

        boolean add(Item item, long weight) {
            items.add(item);
            chars += item.position().length() + weight;
            if (items.size() == CHUNK_ROWS || chars > CHUNK_CHARS) {
                finish();
            }
            return true;
        }

        int finish() {
            if (items.isEmpty()) {
                return chunks;
            }
            TupleCache.Entry last = items.get(items.size() - 1).entry();
            if (chunks == 0 || (last != null && last.isAdded())) {
                snapshot.unwritten.put(chunks, items);
                budget.hold(chars + (long) items.size() * TransactionBudget.ENTRY_BYTES);
            } else {
                store(id, chunks, items);
                snapshot.isStored = true;
            }
            items = new ArrayList<>();
            chars = 0;
            return ++chunks;
        }
    }

    /** @throws Failure if the store does not have it */
    public List<Item> chunk(long id, Space space, int chunk) {
        Snapshot snapshot = open.computeIfAbsent(id, unused -> new Snapshot(space, true));
        List<Item> unwritten = snapshot.unwritten.get(chunk);
        if (unwritten != null) {
            return unwritten;
        }
        if (snapshot.chunkRead != chunk) {
            snapshot.itemsRead = transaction
                    .snapshots()
                    .get(id, chunk)
                    .orElseThrow(() -> new Failure("this loop began in a database that " + space.name()
                            + " is no longer in, or that was restored"))
                    .stream()
                    .map(position -> new Item(position, null))
                    .toList();
            snapshot.chunkRead = chunk;
            budget.hold((long) snapshot.itemsRead.size() * TransactionBudget.ENTRY_BYTES / 2);
        }
        return snapshot.itemsRead;
    }

    public void release(long id) {
        Snapshot snapshot = open.remove(id);
        if (snapshot == null || snapshot.isStored) {
            released.add(id);
        }
    }

    /** SQLite gives a gone row's id to a later one, so a hash of the tuple goes with it. */
    public static String position(long id, Spaces.Row row) {
        return id + ":" + Json.writeTuple(row.tuple()).hashCode();
    }

    public static long id(String position) {
        return Long.parseLong(position, 0, position.indexOf(':'), 10);
    }

    /** Runs the insert of a space's added entries, and finds their ids if an open snapshot needs them. */
    void whileAdding(Space space, List<TupleCache.Entry> entries, Runnable insert) {
        boolean isNeeded = open.values().stream()
                .filter(snapshot -> !snapshot.isTemporary && snapshot.space.equals(space))
                .flatMap(snapshot -> snapshot.unwritten.values().stream())
                .anyMatch(items -> items.get(items.size() - 1).entry() != null
                        && Objects.requireNonNull(items.get(items.size() - 1).entry())
                                .isAdded());
        long afterId = isNeeded ? transaction.spaces().lastId(space).orElse(Seek.START) : 0;
        insert.run();
        // Rows of plain SQL writers may lie in between.
        for (int next = 0; isNeeded && next < entries.size(); ) {
            Spaces.Rows rows = transaction
                    .spaces()
                    .scan(
                            space,
                            afterId,
                            Long.MAX_VALUE,
                            new Limit(entries.size() - next, TransactionBudget.READ_BYTES));
            for (Spaces.Row row : rows.readable()) {
                if (next < entries.size()
                        && row.tuple().equals(entries.get(next).row.tuple())) {
                    addedIds.put(entries.get(next++), row.id());
                }
            }
            isNeeded = rows.lastId().isPresent();
            afterId = rows.lastId().orElse(0);
        }
    }

    /** Call it after the spaces have been written. */
    public void write() {
        open.forEach((id, snapshot) -> {
            if (snapshot.isTemporary) {
                released.add(id);
            } else {
                snapshot.unwritten.forEach((chunk, items) -> store(id, chunk, items));
            }
        });
        transaction.snapshots().remove(released);
    }

    private void store(long id, int chunk, List<Item> items) {
        transaction
                .snapshots()
                .add(program, id, chunk, items.stream().map(this::position).toList());
    }

    /** Empty for a tuple that has gone. */
    private String position(Item item) {
        TupleCache.Entry entry = item.entry();
        if (entry == null) {
            return item.position();
        }
        Long id = entry.isAdded() ? addedIds.get(entry) : Long.valueOf(entry.row.id());
        return id == null || entry.gone ? "" : position(id, entry.row);
    }
}
