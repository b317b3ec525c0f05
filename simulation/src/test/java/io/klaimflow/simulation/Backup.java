package io.klaimflow.simulation;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** A copy of a scratch store, with the length of its books. */
record Backup(ScratchStore store, Path copy, int postings) {
    static Backup of(ScratchStore store) {
        Path copy = store.file().resolveSibling(store.file().getFileName() + ".backup");
        store.whileClosed(() -> copy(store.file(), copy));
        return new Backup(store, copy, store.postings().size());
    }

    void restore() {
        store.whileClosed(() -> copy(copy, store.file()));
        store.postings().subList(postings, store.postings().size()).clear();
    }

    private static void copy(Path from, Path to) {
        try {
            Files.copy(from, to, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
