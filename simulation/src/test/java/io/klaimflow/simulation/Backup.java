package io.klaimflow.simulation;

import java.util.concurrent.atomic.AtomicReference;

/** A copy of a scratch store, with the length of its books. */
record Backup(ScratchStore store, Runnable putBack, int postings) {
    static Backup of(ScratchStore store, TrialDatabases databases) {
        AtomicReference<Runnable> putBack = new AtomicReference<>();
        store.whileClosed(() -> putBack.set(databases.backUp(store.url)));
        return new Backup(store, putBack.get(), store.postings().size());
    }

    void restore() {
        store.whileClosed(putBack);
        store.postings().subList(postings, store.postings().size()).clear();
    }
}
