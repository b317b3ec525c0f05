package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.store.RowSource;
import io.klaimflow.runtime.store.Spaces;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One table as a transaction sees it: the rows that it has read, and what it has added and taken. Nothing is written
 * until the end, so a hot tuple that is taken and put back a thousand times costs one delete and one insert, and an
 * {@code atomic} block is undone without the database.
 */
public final class TupleCache {
    private static final int MAX_PAGE_ROWS = 10_000;

    /** A search that has passed over this many rows reads the rest without keeping them. */
    private static final int MAX_KEPT_ROWS = 256;

    public static final class Entry {
        /** Of a tuple that has no row yet. */
        static final long NO_ID = Seek.START;

        public final Spaces.Row row;
        public boolean gone;

        /** Whether the row has been deleted in the database too, so that its id may come to mean another. */
        boolean deleted;

        public Entry(Spaces.Row row) {
            this.row = row;
        }

        /** Whether this transaction has put it. */
        public boolean isAdded() {
            return row.id() == NO_ID;
        }

        /** @throws Failure if the row is past a limit of the language */
        public List<Value> tuple() {
            return row.requireTuple();
        }
    }

    /** The matches of one pattern, oldest first: the stored ones, and after all of those the added ones. */
    public final class Matches {
        private final Index index;
        private final List<Value> key;
        private final List<Entry> entries = new ArrayList<>(2);
        private int storedCount;
        private long afterId = Seek.START;
        private boolean moreStored = true;
        private boolean asked;
        private int wanted;

        /** The entries before this one are gone, unless something was undone since. */
        private int head;

        private int undoneAtHead;

        /** The number of the newest write to a user's table that the stored entries are known to reflect. */
        long version;

        private Matches(Index index, List<Value> key) {
            this.index = index;
            this.key = key;
        }

        /** Whether the store has not been asked yet. */
        public boolean isUnread() {
            return !asked;
        }

        @Nullable
        public Entry first() {
            Entry first = firstKnown();
            while (first == null && moreStored) {
                readNextPage();
                first = firstKnown();
            }
            return first;
        }

        /** Like {@link #first}, but it gives null where that would have to read. */
        @Nullable
        public Entry firstKnown() {
            index.catchUp();
            if (undoneAtHead != undone) {
                undoneAtHead = undone;
                head = 0;
            }
            int known = moreStored ? storedCount : entries.size();
            while (head < known && entries.get(head).gone) {
                head++;
            }
            return head < known ? entries.get(head) : null;
        }

        /** Gives each match to the visitor, until that says false. */
        public void visit(Predicate<Entry> visitor) {
            if (first() == null) {
                return;
            }
            for (int i = head; i < entries.size() || moreStored; ) {
                if (moreStored && i >= storedCount) {
                    readNextPage();
                } else if (!entries.get(i++).gone && !visitor.test(entries.get(i - 1))) {
                    return;
                }
            }
        }

        /**
         * Like {@link #visit} for a space, in memory that does not grow with the number of matches. An entry that is to be taken
         * must go through {@link TupleCache#keep} first.
         */
        public void scan(Predicate<Entry> visitor) {
            if (first() == null) {
                return;
            }
            int next = head;
            while (next < storedCount || (moreStored && storedCount < MAX_KEPT_ROWS)) {
                if (next == storedCount) {
                    readNextPage();
                } else if (!entries.get(next++).gone && !visitor.test(entries.get(next - 1))) {
                    return;
                }
            }
            if (moreStored && !scanRest(visitor)) {
                return;
            }
            for (; next < entries.size(); next++) {
                if (!entries.get(next).gone && !visitor.test(entries.get(next))) {
                    return;
                }
            }
        }

        /** Says whether the visitor wants more. */
        private boolean scanRest(Predicate<Entry> visitor) {
            Page<Spaces.Row> page = new Page<>(List.of(), afterId, true);
            for (int wantedRows = MAX_KEPT_ROWS; page.more(); wantedRows = Math.min(2 * wantedRows, MAX_PAGE_ROWS)) {
                page = page(new Pattern(index.shape, key), page.lastId(), wantedRows);
                for (Spaces.Row row : page.rows()) {
                    if (!isTaken(row) && !visitor.test(new Entry(row))) {
                        return false;
                    }
                }
            }
            return true;
        }

        /** Says that {@link #first} will be asked, so that {@link TupleCache#prefetch} reads ahead for it. True if that is news. */
        public boolean expect(boolean takes) {
            if (!moreStored || head < storedCount) {
                return false;
            }
            boolean news = wanted == 0;
            if (news) {
                index.expected.add(this);
            }
            // One more than will be taken shows where the stored matches end.
            wanted = takes ? Math.max(wanted, 1) + 1 : Math.max(wanted, 1);
            return news;
        }

        /** Says that rows may have been added behind those that were read. */
        void reopen() {
            moreStored = true;
            head = Math.min(head, storedCount);
        }

        /** Drops the stored entries, which are read again when they are next needed. */
        void forget() {
            entries.subList(0, storedCount).clear();
            storedCount = 0;
            afterId = Seek.START;
            reopen();
        }

        private void readNextPage() {
            wanted = Math.max(storedCount, 2);
            index.read(List.of(this));
        }

        private void add(Page<Spaces.Row> page) {
            for (Spaces.Row row : page.rows()) {
                entries.add(storedCount++, entry(row));
            }
            asked |= !page.more() || page.lastId() != afterId;
            afterId = page.lastId();
            moreStored = page.more();
            wanted = 0;
        }
    }

    private final class Index {
        private final Shape shape;
        /** A key of one field is filed under that field alone, which is far quicker to hash and compare than a list. */
        private final Map<Object, Matches> byKey = new HashMap<>();

        /** A turn often puts back what it has just looked up, and then finds it here. */
        private @Nullable Object lastKey;

        private @Nullable Matches last;
        private final List<Matches> expected = new ArrayList<>();
        private int indexedAdditions;

        Index(Shape shape) {
            this.shape = shape;
        }

        Matches matches(List<Value> key) {
            Object filed = key.size() == 1 ? key.get(0) : key;
            Matches matches = filed.equals(lastKey) ? last : byKey.get(filed);
            if (matches == null) {
                budget.hold(key);
                matches = new Matches(this, key);
                byKey.put(filed, matches);
            }
            lastKey = filed;
            last = matches;
            return matches;
        }

        void catchUp() {
            while (indexedAdditions < added.size()) {
                Entry entry = added.get(indexedAdditions++);
                List<Value> key = shape.keyOf(entry.row.tuple());
                if (key != null) {
                    matches(key).entries.add(entry);
                }
            }
        }

        void read(List<Matches> wanting) {
            List<Seek<List<Value>>> seeks = wanting.stream()
                    .map(matches -> new Seek<>(matches.key, matches.afterId, Math.min(matches.wanted, MAX_PAGE_ROWS)))
                    .toList();
            List<Page<Spaces.Row>> pages = rows.find(shape, seeks, TransactionBudget.READ_BYTES);
            for (int i = 0; i < pages.size(); i++) {
                wanting.get(i).add(pages.get(i));
            }
        }
    }

    private final RowSource rows;
    private final TransactionBudget budget;
    private final Map<Shape, Index> indexes = new LinkedHashMap<>();
    private final Map<Long, Entry> stored = new HashMap<>();
    private final List<Entry> added = new ArrayList<>();
    private @Nullable Index lastIndex;
    private int undone;

    public TupleCache(RowSource rows, TransactionBudget budget) {
        this.rows = rows;
        this.budget = budget;
    }

    public Matches matches(Pattern pattern) {
        if (lastIndex == null || !lastIndex.shape.equals(pattern.shape())) {
            lastIndex = indexes.computeIfAbsent(pattern.shape(), Index::new);
        }
        lastIndex.catchUp();
        return lastIndex.matches(pattern.key());
    }

    /** The one entry of a row, whichever pattern has found it. */
    public Entry entry(Spaces.Row row) {
        Entry entry = stored.get(row.id());
        if (entry == null || entry.deleted || !entry.row.equals(row)) {
            budget.hold(row.tuple());
            entry = new Entry(row);
            stored.put(row.id(), entry);
        }
        return entry;
    }

    /** Reads stored matches past the cache. */
    Page<Spaces.Row> page(Pattern pattern, long afterId, int count) {
        return rows.find(
                        pattern.shape(),
                        List.of(new Seek<>(pattern.key(), afterId, count)),
                        TransactionBudget.READ_BYTES)
                .get(0);
    }

    boolean isTaken(Spaces.Row row) {
        Entry known = stored.get(row.id());
        return known != null && known.gone && !known.deleted;
    }

    /** The cache's own entry for what a scan has found. */
    public Entry keep(Entry found) {
        return found.isAdded() ? found : entry(found.row);
    }

    /** Reads what is expected, with one query for each shape. */
    public void prefetch() {
        for (Index index : indexes.values()) {
            index.expected.removeIf(matches -> matches.wanted == 0);
            if (!index.expected.isEmpty()) {
                index.read(index.expected);
                index.expected.clear();
            }
        }
    }

    public Entry add(List<Value> tuple) {
        Entry entry = new Entry(new Spaces.Row(Entry.NO_ID, tuple));
        added.add(entry);
        return entry;
    }

    void putBack(Entry taken) {
        taken.gone = false;
        undone++;
    }

    /** Removes the stored rows that were taken, and gives their tuples. */
    List<List<Value>> removeTaken() {
        List<Spaces.Row> taken = stored.values().stream()
                .filter(entry -> entry.gone)
                .map(entry -> entry.row)
                .sorted(Comparator.comparingLong(Spaces.Row::id))
                .toList();
        if (!taken.isEmpty()) {
            rows.remove(taken.stream().map(Spaces.Row::id).toList());
        }
        return taken.stream()
                .filter(row -> row.unreadable() == null)
                .map(Spaces.Row::tuple)
                .toList();
    }

    /** The added entries that have not been taken again. */
    List<Entry> added() {
        List<Entry> left = new ArrayList<>(added.size());
        for (Entry entry : added) {
            if (!entry.gone) {
                left.add(entry);
            }
        }
        return left;
    }
}
