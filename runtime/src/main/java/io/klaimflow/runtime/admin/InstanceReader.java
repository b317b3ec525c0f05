package io.klaimflow.runtime.admin;

import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.instance.ValueCache;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.program.TextCache;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.util.List;

/** Reads stored instances back, with each of their texts compiled once. */
final class InstanceReader {
    final TextCache texts = new TextCache();
    private final ValueCache cache = new ValueCache();

    Instance restore(Transaction tx, String program, StoredInstance stored) {
        return Instance.restore(stored, texts.get(tx.catalog(), program, stored.text()), values(tx));
    }

    /** Outside a transaction. */
    Instance restore(Store store, String program, StoredInstance stored) {
        return Instance.restore(
                stored,
                texts.get(List.of(store), program, stored.text()),
                new SharedValues(cache, hash -> store.read(tx -> tx.values().get(hash))));
    }

    SharedValues values(Transaction tx) {
        return SharedValues.of(tx, cache);
    }
}
