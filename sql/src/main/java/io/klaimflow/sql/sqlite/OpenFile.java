package io.klaimflow.sql.sqlite;

import io.klaimflow.runtime.store.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.Optional;

/** A file as it was when it was opened. SQLite goes on writing to one that has been deleted or replaced, and says nothing. */
record OpenFile(Path path, Optional<Object> identity) {
    static OpenFile of(Path path) {
        try {
            // Where the system has no keys, it does not let an open file be deleted.
            return new OpenFile(
                    path,
                    Optional.of(Objects.requireNonNullElse(
                            Files.readAttributes(path, BasicFileAttributes.class)
                                    .fileKey(),
                            path)));
        } catch (IOException gone) {
            return new OpenFile(path, Optional.empty());
        }
    }

    /** Its write-ahead log, which is beside the file that a link leads to. */
    OpenFile log() {
        try {
            return of(Path.of(path.toRealPath() + "-wal"));
        } catch (IOException gone) {
            return this;
        }
    }

    void requireInPlace() {
        if (identity.isPresent() && !equals(of(path))) {
            throw new StoreException.Setup(
                    path + ": the file was deleted or replaced while the store was in use", null);
        }
    }
}
