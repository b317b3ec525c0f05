package io.klaimflow.runtime.admin;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.RunFailure;
import io.klaimflow.runtime.machine.Text;
import io.klaimflow.runtime.store.Store;
import io.klaimflow.runtime.store.StoredInstance;
import io.klaimflow.runtime.store.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The stored texts that instances point to, each compiled once. */
final class Texts {
    private final Map<List<String>, Text> compiled = new HashMap<>();

    Text get(Transaction tx, String program, String id) {
        return compiled.computeIfAbsent(List.of(program, id), key -> {
            String source = tx.catalog()
                    .text(program, id)
                    .orElseThrow(() -> new RunFailure("the store no longer has text " + id + " of " + program));
            return new Text(id, Klaim.load(source));
        });
    }

    Step step(Transaction tx, String program, StoredInstance instance) {
        return get(tx, program, instance.text()).at(instance.position());
    }

    /** Outside a transaction. */
    Step step(Store store, String program, String text, int position) {
        Text known = compiled.get(List.of(program, text));
        return (known != null ? known : store.read(tx -> get(tx, program, text))).at(position);
    }
}
