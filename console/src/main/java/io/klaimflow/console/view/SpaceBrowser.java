package io.klaimflow.console.view;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.Page;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.model.SpaceColumn;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Spaces;
import io.klaimflow.runtime.store.Store;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Pages through a space, oldest first. Ids and fields are text, which a browser cannot round. */
public record SpaceBrowser(Store store, Space space, boolean whole) {
    /** A template that no program uses has no index, so it is tried on this many ids at a time. */
    private static final long WINDOW_IDS = 100_000;

    private static final long PATIENCE_NANOS = TimeUnit.MILLISECONDS.toNanos(400);
    private static final long PAGE_BYTES = 1 << 20;

    /** @param problem why a row that another program wrote is no tuple; its one field is then the row */
    public record Item(
            String id, List<String> fields, @Nullable String problem) {}

    /** A {@link ListPage} with the columns that files have given the space. */
    public record Tuples(List<Item> items, @Nullable String next, List<SpaceColumn> columns) {}

    /** @param name {@code ~} for all fresh spaces, each tuple behind the name of its own */
    public static SpaceBrowser of(Sites sites, Optional<String> site, String name, boolean whole) {
        String where = site.orElse(sites.siteOf(name));
        if (!sites.names().contains(where)) {
            throw new Refusal("there is no site '" + where + "'");
        }
        Store store = sites.open(where, false);
        Space space = new Space(name);
        if (!space.equals(Space.FRESH) && !store.schema().spaces().contains(space)) {
            throw new Refusal("there is no space '" + name + "' in " + store.address());
        }
        return new SpaceBrowser(store, space, whole);
    }

    /** @param json as {@code put --tuple} takes it */
    public void add(String json) {
        if (space.equals(Space.FRESH)) {
            throw new Refusal("Only programs add to fresh spaces.");
        }
        try {
            SpaceAdmin.addTo(store, space.name(), Json.asTuple(Json.parse(json)));
        } catch (Failure e) {
            throw new Refusal("That is no tuple: " + e.reason()
                    + ". Write a JSON array, as in [\"A-17\", 250], or one value, as in \"A-17\".");
        }
    }

    public Tuples page(@Nullable Pattern pattern, long afterId, int rows) {
        long lastId = store.read(tx -> tx.spaces().lastId(space)).orElse(Seek.START);
        NavigableMap<Long, Item> items = new TreeMap<>();
        long reached = afterId;
        if (pattern == null) {
            items.putAll(scan(afterId, rows));
            reached = items.isEmpty() ? lastId : items.lastKey();
        } else {
            long startNanos = System.nanoTime();
            while (reached < lastId && items.size() < rows && System.nanoTime() - startNanos < PATIENCE_NANOS) {
                reached = search(pattern, reached, rows - items.size(), items);
            }
        }
        return new Tuples(
                List.copyOf(items.values()),
                reached < lastId ? Long.toString(reached) : null,
                store.read(tx -> tx.catalog().columns(space)));
    }

    private NavigableMap<Long, Item> scan(long afterId, int rows) {
        Spaces.Rows found =
                store.read(tx -> tx.spaces().scan(space, afterId, Long.MAX_VALUE, new Limit(rows, PAGE_BYTES)));
        NavigableMap<Long, Item> items = new TreeMap<>();
        found.readable().forEach(row -> items.put(row.id(), item(row)));
        found.unreadable()
                .forEach(row -> items.put(
                        row.id(),
                        new Item(Long.toString(row.id()), List.of(Listings.clip(row.json(), whole)), row.cause())));
        return items;
    }

    /** Searches one window, which begins at a row so that gaps cost nothing, and gives the id that it got to. */
    private long search(Pattern pattern, long afterId, int rows, Map<Long, Item> items) {
        NavigableMap<Long, Item> next = scan(afterId, 1);
        if (next.isEmpty()) {
            return Long.MAX_VALUE;
        }
        long endId = Math.min(next.firstKey(), Long.MAX_VALUE - WINDOW_IDS) + WINDOW_IDS;
        Page<Spaces.Row> page =
                store.read(tx -> tx.spaces().search(space, pattern, afterId, endId, new Limit(rows, PAGE_BYTES)));
        page.rows().forEach(row -> items.put(row.id(), item(row)));
        return page.more() ? page.lastId() : endId;
    }

    private Item item(Spaces.Row row) {
        return new Item(
                Long.toString(row.id()),
                row.tuple().stream()
                        .map(field -> Listings.clip(Json.write(field), whole))
                        .toList(),
                null);
    }
}
