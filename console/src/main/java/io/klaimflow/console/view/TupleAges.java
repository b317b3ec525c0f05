package io.klaimflow.console.view;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tuples carry no time, which would cost every insert. So each look notes a space's first and last row, and the oldest tuple
 * is at least as old as the earliest note whose row is still there.
 */
final class TupleAges {
    private static final int MOST_NOTES = 64;
    private static final Limit ONE = new Limit(1, 0);

    /** @param content tells the row from a later one with its id, which SQLite uses again */
    private record Mark(long id, int content) {}

    private record Note(Mark mark, long atMillis) {}

    private final Map<List<Object>, List<Note>> notesBySpace = new HashMap<>();

    long oldestMillis(Store store, Space space, Spaces spaces, long now) {
        List<Note> notes = notesBySpace.computeIfAbsent(List.of(store.id(), space), unseen -> new ArrayList<>());
        while (!notes.isEmpty() && !isThere(notes.get(0).mark(), space, spaces)) {
            notes.remove(0);
        }
        List<Long> afterIds = new ArrayList<>(List.of(Seek.START));
        spaces.lastId(space).ifPresent(id -> afterIds.add(id - 1));
        for (long afterId : afterIds) {
            firstAfter(afterId, space, spaces)
                    .filter(mark -> notes.stream().noneMatch(note -> note.mark().equals(mark)))
                    .ifPresent(mark -> notes.add(new Note(mark, now)));
        }
        while (notes.size() > MOST_NOTES) {
            notes.remove(mostCrowded(notes));
        }
        return notes.isEmpty() ? 0 : Math.max(0, now - notes.get(0).atMillis());
    }

    /** The note whose neighbours are closest in time, and so the one that is missed least. */
    private static int mostCrowded(List<Note> notes) {
        return IntStream.range(1, notes.size() - 1)
                .boxed()
                .min(Comparator.comparingLong(
                        at -> notes.get(at + 1).atMillis() - notes.get(at - 1).atMillis()))
                .orElseThrow();
    }

    private static boolean isThere(Mark mark, Space space, Spaces spaces) {
        return firstAfter(mark.id() - 1, space, spaces).equals(Optional.of(mark));
    }

    private static Optional<Mark> firstAfter(long id, Space space, Spaces spaces) {
        Spaces.Rows rows = spaces.scan(space, id, Long.MAX_VALUE, ONE);
        return Stream.concat(
                        rows.readable().stream()
                                .map(row -> new Mark(row.id(), row.tuple().hashCode())),
                        rows.unreadable().stream()
                                .map(row -> new Mark(row.id(), row.json().hashCode())))
                .findFirst();
    }
}
