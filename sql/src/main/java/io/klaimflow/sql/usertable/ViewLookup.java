package io.klaimflow.sql.usertable;

import io.klaimflow.runtime.store.UserRows.Found;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Picks the rows at some positions out of a view's rows, which come in the view's order and not in that of the positions. */
final class ViewLookup {
    private final List<ViewRow.Position> positions;
    private final Map<String, List<Integer>> byIdentity = new HashMap<>();

    /** The positions that take any row in their place, until their own comes. */
    private final Map<String, List<Integer>> byPlace = new HashMap<>();

    private final List<@Nullable ViewRow> picked;
    private @Nullable ViewRow previous;
    private long bytesLeft;

    ViewLookup(List<String> texts, long maxBytes) {
        positions = texts.stream().map(ViewRow.Position::parse).toList();
        picked = new ArrayList<>(Collections.<@Nullable ViewRow>nCopies(texts.size(), null));
        bytesLeft = maxBytes;
        for (int i = 0; i < positions.size(); i++) {
            ViewRow.Position position = positions.get(i);
            byIdentity
                    .computeIfAbsent(position.identity(), unused -> new ArrayList<>())
                    .add(i);
            if (position.alone()) {
                byPlace.computeIfAbsent(position.place(), unused -> new ArrayList<>())
                        .add(i);
            }
        }
    }

    List<String> places() {
        return positions.stream().map(ViewRow.Position::place).distinct().toList();
    }

    /** Always asks for more. */
    boolean add(StoredRow stored) {
        ViewRow row = ViewRow.after(previous, stored);
        previous = row;
        List<Integer> byKey = byPlace.remove(stored.place());
        if (byKey != null) {
            byKey.forEach(index -> pick(index, row));
        }
        String identity = new ViewRow.Position(false, row.content(), stored.place()).identity();
        byIdentity.getOrDefault(identity, List.of()).forEach(index -> pick(index, row));
        // The last positions give way, for as long as the budget is spent without them.
        while (picked.size() > 1 && bytesLeft + size(picked.size() - 1) < 0) {
            bytesLeft += size(picked.size() - 1);
            picked.remove(picked.size() - 1);
        }
        return true;
    }

    private void pick(int index, ViewRow row) {
        if (index < picked.size()) {
            bytesLeft += size(index) - row.stored().tuple().length;
            picked.set(index, row);
        }
    }

    private long size(int index) {
        ViewRow row = picked.get(index);
        return row == null ? 0 : row.stored().tuple().length;
    }

    /** Negative if the budget is spent. */
    long bytesLeft() {
        return bytesLeft;
    }

    /** For the first positions, as far as the budget went. */
    List<@Nullable Found> rows() {
        List<@Nullable Found> rows = new ArrayList<>();
        for (int i = 0; i < picked.size(); i++) {
            ViewRow row = picked.get(i);
            rows.add(row == null ? null : row.found(positions.get(i).alone()));
        }
        return rows;
    }
}
