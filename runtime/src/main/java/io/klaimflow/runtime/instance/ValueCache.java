package io.klaimflow.runtime.instance;

import io.klaimflow.lang.value.Value;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The large values that a run has used lately, so that each is parsed and hashed once. It is safe for many threads. */
public final class ValueCache {
    private static final long MAX_BYTES = 16L << 20;

    private final Map<String, Value> byHash = new LinkedHashMap<>(16, 0.75f, true);
    private long bytes;

    synchronized @Nullable Value get(String hash) {
        return byHash.get(hash);
    }

    /** The newest value stays whatever its size. */
    synchronized void put(String hash, Value value) {
        if (byHash.putIfAbsent(hash, value) == null) {
            bytes += Value.footprint(value);
        }
        for (Iterator<Value> oldest = byHash.values().iterator();
                bytes > MAX_BYTES && byHash.size() > 1;
                oldest.remove()) {
            bytes -= Value.footprint(oldest.next());
        }
    }
}
