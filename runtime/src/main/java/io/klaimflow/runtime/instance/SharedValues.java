package io.klaimflow.runtime.instance;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.runtime.store.Transaction;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * One transaction's references to large values. Such a value is stored once and named by its hash, so that the children of an
 * {@code each}, or the rounds of a loop, do not each store or carry the whole list.
 */
public final class SharedValues {
    static final int HASH_CHARS = 32;

    private static final int LEAST_BYTES = 2048;

    private final ValueCache cache;
    private final Function<String, Optional<Value>> store;
    private final Map<String, Value> byHash = new HashMap<>();
    private final IdentityHashMap<Value, String> hashes = new IdentityHashMap<>();
    private final SortedMap<String, Integer> changes = new TreeMap<>();

    /** @param store reads a value by its hash */
    public SharedValues(ValueCache cache, Function<String, Optional<Value>> store) {
        this.cache = cache;
        this.store = store;
    }

    public static SharedValues of(Transaction transaction, ValueCache cache) {
        return new SharedValues(cache, hash -> transaction.values().get(hash));
    }

    public static boolean isLarge(Value value) {
        return value.weight() >= LEAST_BYTES;
    }

    /** Counts a reference, and gives the value's hash. */
    String retain(Value value) {
        String hash = hash(value);
        changes.merge(hash, 1, Integer::sum);
        return hash;
    }

    /** Gives up the references of a row that has been removed. */
    public void release(StoredInstance removed) {
        removed.shared().values().forEach(this::release);
    }

    public void release(String hash) {
        changes.merge(hash, -1, Integer::sum);
    }

    String hash(Value value) {
        String hash = hashes.get(value);
        if (hash == null) {
            hash = Hashes.hex(Json.write(value), HASH_CHARS);
            know(hash, value);
        }
        return hash;
    }

    /** @throws StoreException.Outage if the value is gone, because whatever referred to it has been removed meanwhile */
    Value get(String hash) {
        Value value = byHash.get(hash);
        if (value == null) {
            value = Optional.ofNullable(cache.get(hash))
                    .or(() -> store.apply(hash))
                    .orElseThrow(() -> new StoreException.Outage("an instance went on while it was being read", null));
            cache.put(hash, value);
            know(hash, value);
        }
        return value;
    }

    void know(String hash, Value value) {
        byHash.putIfAbsent(hash, value);
        hashes.put(value, hash);
    }

    /** Takes over the hashes that another has learnt, but not its references. */
    public void learnFrom(SharedValues other) {
        other.hashes.forEach((value, hash) -> know(hash, value));
    }

    public void write(Transaction transaction) {
        changes.values().removeIf(change -> change == 0);
        if (!changes.isEmpty()) {
            transaction.values().refer(changes, hash -> Objects.requireNonNull(byHash.get(hash)));
            changes.clear();
        }
    }
}
