package io.klaimflow.runtime.admin;

import io.klaimflow.lang.Klaim;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.instance.SharedValues;
import io.klaimflow.runtime.instance.ValueCache;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads stored instances back, with each of their texts compiled once. */
final class InstanceReader {
    private final Map<List<String>, ProgramText> compiled = new HashMap<>();
    private final ValueCache cache = new ValueCache();

    ProgramText get(Transaction tx, String program, String id) {
        return compiled.computeIfAbsent(List.of(program, id), key -> {
            String source = tx.catalog()
                    .text(program, id)
                    .orElseThrow(() -> new RunFailure("the store no longer has text " + id + " of " + program));
            return new ProgramText(id, Klaim.load(source));
        });
    }

    Instance restore(Transaction tx, String program, StoredInstance stored) {
        return Instance.restore(stored, get(tx, program, stored.text()), values(tx));
    }

    /** Outside a transaction. */
    Instance restore(Store store, String program, StoredInstance stored) {
        return Instance.restore(
                stored,
                get(store, program, stored.text()),
                new SharedValues(cache, hash -> store.read(tx -> tx.values().get(hash))));
    }

    SharedValues values(Transaction tx) {
        return SharedValues.of(tx, cache);
    }

    /** Outside a transaction. */
    ProgramText get(Store store, String program, String id) {
        ProgramText known = compiled.get(List.of(program, id));
        return known != null ? known : store.read(tx -> get(tx, program, id));
    }
}
