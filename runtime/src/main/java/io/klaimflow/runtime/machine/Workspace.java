package io.klaimflow.runtime.machine;

import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.Spaces;
import java.util.LinkedHashMap;
import java.util.Map;

/** The tables that a transaction has touched. */
final class Workspace {
    private final Spaces spaces;
    private final Budget budget;
    private final Map<Space, SpaceCache> caches = new LinkedHashMap<>();

    Workspace(Spaces spaces, Budget budget) {
        this.spaces = spaces;
        this.budget = budget;
    }

    SpaceCache of(Space space) {
        SpaceCache cache = caches.get(space);
        if (cache == null) {
            cache = new SpaceCache(spaces, space, budget);
            caches.put(space, cache);
        }
        return cache;
    }

    void prefetch() {
        caches.values().forEach(SpaceCache::prefetch);
    }

    void write() {
        caches.values().forEach(SpaceCache::write);
    }
}
