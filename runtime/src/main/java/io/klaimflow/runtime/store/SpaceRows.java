package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** A space's rows. Where the keys that are sought are a large part of the space, one scan takes the place of a seek for each. */
public record SpaceRows(Spaces spaces, Space space) implements RowSource {
    private static final int FEWEST_SEEKS_TO_SCAN = 256;

    /** About how many rows can be scanned in the time of one seek. */
    private static final int ROWS_PER_SEEK = 4;

    @Override
    public List<Page<Spaces.Row>> find(Shape shape, List<Seek<List<Value>>> seeks, long maxBytes) {
        Optional<List<Spaces.Row>> all =
                seeks.size() >= FEWEST_SEEKS_TO_SCAN && seeks.stream().allMatch(seek -> seek.afterId() == Seek.START)
                        ? allRows(new Limit(ROWS_PER_SEEK * seeks.size(), maxBytes))
                        : Optional.empty();
        return all.map(rows -> pages(rows, shape, seeks)).orElseGet(() -> spaces.find(space, shape, seeks, maxBytes));
    }

    /** Nothing if they are over the limit, or one cannot be read. The range of ids tells most large spaces without reading them. */
    private Optional<List<Spaces.Row>> allRows(Limit limit) {
        long lastId = spaces.lastId(space).orElse(0);
        long afterId = Math.max(lastId, Long.MIN_VALUE + limit.rows()) - limit.rows();
        if (spaces.scan(space, Seek.START, afterId, new Limit(1, 0)).lastId().isPresent()) {
            return Optional.empty();
        }
        Spaces.Rows rows = spaces.scan(space, afterId, lastId, limit);
        boolean complete = rows.unreadable().isEmpty() && rows.lastId().equals(OptionalLong.of(lastId));
        // A plain SQL writer may have replaced a row with a newer one meanwhile, and the scan would have seen neither.
        return complete && spaces.lastId(space).equals(OptionalLong.of(lastId))
                ? Optional.of(rows.readable())
                : Optional.empty();
    }

    private static List<Page<Spaces.Row>> pages(List<Spaces.Row> rows, Shape shape, List<Seek<List<Value>>> seeks) {
        Map<List<Value>, List<Spaces.Row>> byKey = new HashMap<>(2 * rows.size());
        for (Spaces.Row row : rows) {
            List<Value> key = shape.keyOf(row.tuple());
            if (key != null) {
                byKey.computeIfAbsent(key, unused -> new ArrayList<>(1)).add(row);
            }
        }
        return seeks.stream()
                .map(seek -> {
                    List<Spaces.Row> matches = byKey.getOrDefault(seek.key(), List.of());
                    return new Page<>(
                            matches,
                            matches.isEmpty()
                                    ? Seek.START
                                    : matches.get(matches.size() - 1).id(),
                            false);
                })
                .toList();
    }

    @Override
    public void remove(List<Long> ids) {
        spaces.remove(space, ids);
    }
}
