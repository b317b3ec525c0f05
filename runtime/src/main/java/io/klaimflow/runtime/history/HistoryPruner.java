package io.klaimflow.runtime.history;

import io.klaimflow.runtime.event.Event;
import io.klaimflow.runtime.event.Segment;
import io.klaimflow.runtime.model.Due;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.audit.Histories;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Removes and trims histories, by writing their groups' rows anew. Runs only ever add rows, so neither waits for the other. A
 * history in several stores leaves a note in each until the last is done, since what a crash left of it would look unfinished.
 */
public record HistoryPruner(List<Store> stores) {
    private static final int GROUPS_AT_ONCE = 256;
    private static final long CHARS_AT_ONCE = 2L << 20;

    private enum Fate {
        TRIM,
        BLANK,
        REMOVE
    }

    /** What one transaction does to one store. */
    private record Rewrite(List<Histories.Row> rows, List<Histories.Term> terms, HistoryRows added) {}

    /**
     * Deals with some of the histories that ended by that time or have grown long, and says whether there were any.
     *
     * @throws StoreException.Outage also if another process came first
     */
    public boolean prune(String program, long endedMillis) {
        // Those that are to be trimmed are marked with 0.
        long cutoff = Math.max(0, endedMillis);
        List<Long> groups = stores.stream()
                .flatMap(store ->
                        store
                                .read(transaction -> transaction.histories().due(program, cutoff, GROUPS_AT_ONCE))
                                .stream())
                .distinct()
                .toList();
        rewrite(
                groups,
                cutoff,
                timeline -> timeline.stops().isEmpty() && timeline.lastMillis() <= cutoff ? Fate.REMOVE : Fate.TRIM);
        return !groups.isEmpty();
    }

    /** Removes those that have ended. The others keep only what they began with, so that they can be found again. */
    public void erase(Set<Long> histories) {
        List<Long> groups = histories.stream().map(Segment::groupOf).distinct().toList();
        // The second round removes the notes.
        for (int round = 0; round < Math.min(2, stores.size()); round++) {
            rewrite(
                    groups,
                    0,
                    timeline -> !histories.contains(timeline.id())
                            ? Fate.TRIM
                            : timeline.stops().isEmpty() ? Fate.REMOVE : Fate.BLANK);
        }
    }

    private void rewrite(List<Long> groups, long cutoff, Function<Timeline, Fate> fates) {
        for (Iterator<Long> rest = groups.iterator(); rest.hasNext(); ) {
            List<Rewrite> rewrites = stores.stream()
                    .map(store -> new Rewrite(new ArrayList<>(), new ArrayList<>(), new HistoryRows()))
                    .toList();
            long chars = 0;
            for (int count = 0; rest.hasNext() && count < GROUPS_AT_ONCE && chars < CHARS_AT_ONCE; count++) {
                chars += plan(rest.next(), cutoff, fates, rewrites);
            }
            for (int i = 0; i < stores.size(); i++) {
                Rewrite rewrite = rewrites.get(i);
                if (!rewrite.rows().isEmpty()) {
                    stores.get(i).execute(transaction -> {
                        transaction.histories().remove(rewrite.rows(), rewrite.terms());
                        rewrite.added().write(transaction);
                    });
                }
            }
        }
    }

    /** Gives the size of what it has read. */
    private long plan(long group, long cutoff, Function<Timeline, Fate> fates, List<Rewrite> rewrites) {
        List<List<Histories.Row>> rows = stores.stream()
                .map(store -> store.read(transaction -> transaction.histories().rows(group)))
                .toList();
        List<Histories.Row> all = rows.stream().flatMap(List::stream).toList();
        Map<Long, Fate> decided = new HashMap<>();
        Map<Long, Long> ends = new HashMap<>();
        for (Timeline whole : Timeline.in(all)) {
            decided.put(whole.id(), whole.isRemoved() ? Fate.REMOVE : fates.apply(whole));
            if (whole.stops().isEmpty()) {
                ends.put(whole.id(), whole.lastMillis());
            }
        }
        Set<Long> inLaterStores = new HashSet<>();
        for (int i = stores.size() - 1; i >= 0; i--) {
            Rewrite rewrite = rewrites.get(i);
            List<Segment> kept = new ArrayList<>();
            for (Timeline part : Timeline.in(rows.get(i))) {
                Fate fate = Objects.requireNonNull(decided.get(part.id()));
                if (fate != Fate.REMOVE) {
                    kept.addAll((fate == Fate.BLANK ? part.blanked() : part)
                            .trimmed()
                            .segments());
                } else if (inLaterStores.contains(part.id())) {
                    kept.add(new Segment(
                            part.id(),
                            part.segments().get(0).text(),
                            0,
                            List.of(),
                            List.of(new Event(Event.Kind.REMOVED, 0, List.of()))));
                }
                if (!part.isRemoved()) {
                    inLaterStores.add(part.id());
                }
            }
            for (Histories.Row row : rows.get(i)) {
                rewrite.rows().add(row);
                rewrite.terms().addAll(HistoryRows.terms(row.program(), HistoryRows.segments(row)));
            }
            if (!kept.isEmpty()) {
                rewrite.added()
                        .add(
                                all.get(0).program(),
                                kept,
                                segment -> endedMillis(segment, ends.get(segment.history()), cutoff));
            }
        }
        return all.stream().mapToLong(row -> row.segments().length()).sum();
    }

    /** A history that seems alive may have been read in the middle of a move, so its recent ends stay marked. */
    private static long endedMillis(Segment segment, @Nullable Long endOfHistory, long cutoff) {
        if (segment.atMillis() == 0) {
            return 0;
        } else if (endOfHistory != null) {
            return endOfHistory;
        }
        return segment.mayBeLast() && segment.atMillis() > cutoff ? segment.atMillis() : Due.NEVER;
    }
}
