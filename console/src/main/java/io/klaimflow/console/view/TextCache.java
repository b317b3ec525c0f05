package io.klaimflow.console.view;

import io.klaimflow.lang.Klaim;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.program.ProgramText;
import io.klaimflow.runtime.store.Store;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The texts that were last looked at, compiled. An id is a hash of its text. */
final class TextCache {
    private static final int KEPT = 64;

    private final Map<String, ProgramText> compiled = new HashMap<>();

    ProgramText get(Collection<Store> stores, String program, String id) {
        if (compiled.size() > KEPT) {
            compiled.clear();
        }
        return compiled.computeIfAbsent(
                id,
                unseen -> new ProgramText(
                        id,
                        Klaim.load(source(stores, program, id)
                                .orElseThrow(() -> new RunFailure("the stores no longer have text " + id)))));
    }

    static Optional<String> source(Collection<Store> stores, String program, String id) {
        return stores.stream()
                .flatMap(store -> store.read(tx -> tx.catalog().text(program, id)).stream())
                .findFirst();
    }
}
