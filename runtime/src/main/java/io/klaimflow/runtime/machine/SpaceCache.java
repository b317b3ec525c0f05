package io.klaimflow.runtime.machine;

import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Page;
import io.klaimflow.runtime.store.Seek;
import io.klaimflow.runtime.store.Shelf;
import io.klaimflow.runtime.store.Spaces;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One table as a transaction sees it: the rows that it has read, and what it has added and taken. Nothing is written
 * until the end, so a hot tuple that is taken and put back a thousand times costs one delete and one insert, and an
 * {@code atomic} block is undone without the database.
 */
final class SpaceCache {
    private static final int MAX_PAGE_ROWS = 10_000;

    static final class Entry {
        final List<Value> tuple;
        boolean gone;

        private Entry(List<Value> tuple) {
            this.tuple = tuple;
        }
    }

    /** The matches of one pattern, oldest first: the stored ones, and after all of those the added ones. */
    final class Matches {
        private final Index index;
        private final List<Value> key;
        private final List<Entry> entries = new ArrayList<>(2);
        private int storedCount;
        private long afterId = Seek.START;
        private boolean moreStored = true;
        private int wanted;

        /** The entries before this one are gone, unless something was undone since. */
        private int head;

        private int undoneAtHead;
        private int readInEra = era;

        private Matches(Index index, List<Value> key) {
            this.index = index;
            this.key = key;
        }

        @Nullable
        Entry first() {
            dropIfForgotten();
            index.catchUp();
            if (undoneAtHead != undone) {
                undoneAtHead = undone;
                head = 0;
            }
            while (true) {
                int known = moreStored ? storedCount : entries.size();
                while (head < known && entries.get(head).gone) {
                    head++;
                }
                if (head < known) {
                    return entries.get(head);
                } else if (!moreStored) {
                    return null;
                }
                readNextPage();
            }
        }

        /** Gives each match to the consumer, which can stop the reading by throwing. */
        void forEach(Consumer<Entry> consumer) {
            if (first() == null) {
                return;
            }
            for (int i = head; i < entries.size() || moreStored; ) {
                if (moreStored && i >= storedCount) {
                    readNextPage();
                } else if (!entries.get(i++).gone) {
                    consumer.accept(entries.get(i - 1));
                }
            }
        }

        /** Says that {@link #first} will be asked, so that {@link SpaceCache#prefetch} reads ahead for it. */
        void expect(boolean takes) {
            dropIfForgotten();
            if (moreStored && head >= storedCount) {
                if (wanted == 0) {
                    index.expected.add(this);
                }
                // One more than will be taken shows where the stored matches end.
                wanted = takes ? Math.max(wanted, 1) + 1 : Math.max(wanted, 1);
            }
        }

        private void dropIfForgotten() {
            if (readInEra != era) {
                readInEra = era;
                entries.clear();
                storedCount = 0;
                head = 0;
                wanted = 0;
                afterId = Seek.START;
                moreStored = true;
            }
        }

        private void readNextPage() {
            wanted = Math.max(storedCount, 2);
            index.read(List.of(this));
        }

        private void add(Page<Spaces.Row> page) {
            List<Entry> read = new ArrayList<>(page.rows().size());
            for (Spaces.Row row : page.rows()) {
                budget.hold(Budget.weigh(row.tuple()));
                read.add(stored.computeIfAbsent(row.id(), id -> new Entry(row.tuple())));
            }
            entries.addAll(storedCount, read);
            storedCount += read.size();
            afterId = page.lastId();
            moreStored = page.more();
            wanted = 0;
        }
    }

    private final class Index {
        private final Shape shape;
        private final Map<List<Value>, Matches> byKey = new HashMap<>();
        private final List<Matches> expected = new ArrayList<>();
        private int indexedAdditions;

        Index(Shape shape) {
            this.shape = shape;
        }

        Matches matches(List<Value> key) {
            return byKey.computeIfAbsent(key, unused -> new Matches(this, key));
        }

        void catchUp() {
            while (indexedAdditions < added.size()) {
                Entry entry = added.get(indexedAdditions++);
                List<Value> key = shape.keyOf(entry.tuple);
                if (key != null) {
                    matches(key).entries.add(entry);
                }
            }
        }

        void read(List<Matches> wanting) {
            List<Seek<List<Value>>> seeks = wanting.stream()
                    .map(matches -> new Seek<>(matches.key, matches.afterId, Math.min(matches.wanted, MAX_PAGE_ROWS)))
                    .toList();
            List<Page<Spaces.Row>> pages = shelf.find(shape, seeks, Budget.READ_BYTES);
            for (int i = 0; i < pages.size(); i++) {
                wanting.get(i).add(pages.get(i));
            }
        }
    }

    private final Shelf shelf;
    private final Budget budget;
    private final Map<Shape, Index> indexes = new LinkedHashMap<>();
    private final Map<Long, Entry> stored = new HashMap<>();
    private final List<Entry> added = new ArrayList<>();
    private @Nullable Index lastIndex;
    private int undone;
    private int era;

    SpaceCache(Shelf shelf, Budget budget) {
        this.shelf = shelf;
        this.budget = budget;
    }

    Matches matches(Pattern pattern) {
        if (lastIndex == null || !lastIndex.shape.equals(pattern.shape())) {
            lastIndex = indexes.computeIfAbsent(pattern.shape(), Index::new);
        }
        return lastIndex.matches(pattern.key());
    }

    /** Reads what is expected, with one query for each shape. */
    void prefetch() {
        for (Index index : indexes.values()) {
            if (!index.expected.isEmpty()) {
                index.read(index.expected);
                index.expected.clear();
            }
        }
    }

    Entry add(List<Value> tuple) {
        budget.hold(Budget.weigh(tuple));
        Entry entry = new Entry(tuple);
        added.add(entry);
        return entry;
    }

    void putBack(Entry taken) {
        taken.gone = false;
        undone++;
    }

    /** Removes the stored rows that were taken, and gives their tuples. */
    List<List<Value>> removeTaken() {
        List<List<Value>> tuples = new ArrayList<>();
        List<Long> taken = new ArrayList<>();
        stored.forEach((id, entry) -> {
            if (entry.gone) {
                taken.add(id);
                tuples.add(entry.tuple);
            }
        });
        if (!taken.isEmpty()) {
            taken.sort(null);
            shelf.remove(taken);
        }
        return tuples;
    }

    /** Drops what was read and taken. Each pattern's matches notice when they are next asked, so this costs little. */
    void forget() {
        stored.clear();
        indexes.values().forEach(index -> index.expected.clear());
        era++;
    }

    /** The added tuples that have not been taken again. */
    List<List<Value>> added() {
        List<List<Value>> tuples = new ArrayList<>(added.size());
        for (Entry entry : added) {
            if (!entry.gone) {
                tuples.add(entry.tuple);
            }
        }
        return tuples;
    }
}
