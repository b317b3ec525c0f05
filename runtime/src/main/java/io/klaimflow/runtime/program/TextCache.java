package io.klaimflow.runtime.program;

import io.klaimflow.lang.Klaim;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.store.Catalog;
import io.klaimflow.runtime.store.Store;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Stored texts, each compiled once. An id is a hash of its text, so no entry goes stale. */
public final class TextCache {
    private final Map<String, ProgramText> compiled = new HashMap<>();

    /** For a text that no store need have yet. */
    public void add(ProgramText text) {
        compiled.put(text.id(), text);
    }

    public ProgramText get(Catalog catalog, String program, String id) {
        return get(program, id, () -> catalog.text(program, id));
    }

    /** From any of the stores. Call it outside a transaction. */
    public ProgramText get(Collection<Store> stores, String program, String id) {
        return get(program, id, () -> stores.stream()
                .flatMap(
                        store -> store.read(transaction -> transaction.catalog().text(program, id)).stream())
                .findFirst());
    }

    private ProgramText get(String program, String id, Supplier<Optional<String>> source) {
        return compiled.computeIfAbsent(id, unseen -> source.get()
                .map(text -> new ProgramText(id, Klaim.load(text)))
                .orElseThrow(() -> new RunFailure(
                        "no store has the text " + id + " of " + program + ", which stored work needs")));
    }
}
