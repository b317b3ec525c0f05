package io.klaimflow.storm;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.apache.commons.io.FileUtils;

/**
 * The folder of an embedded cluster's files. Its owner holds a lock on a file in it, so the next cluster can tell which
 * folders were left by killed processes, and delete them. A process has at most one at a time.
 */
record ScratchFolder(Path path, FileChannel lock) implements AutoCloseable {
    private static final String PREFIX = "klaim-storm-";
    private static final String LOCK = "owner.lock";

    static ScratchFolder create(Path parent) throws IOException {
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent, PREFIX + "*")) {
            folders.forEach(ScratchFolder::deleteIfAbandoned);
        }
        Path path = Files.createTempDirectory(parent, PREFIX);
        // The file gets its name only once it is locked, or another process could take this folder for abandoned.
        Path unnamed = Files.createFile(path.resolve("new.lock"));
        FileChannel lock = FileChannel.open(unnamed, StandardOpenOption.WRITE);
        lock.lock();
        Files.move(unnamed, path.resolve(LOCK));
        return new ScratchFolder(path, lock);
    }

    private static void deleteIfAbandoned(Path folder) {
        try (FileChannel lock = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE)) {
            if (lock.tryLock() != null) {
                FileUtils.deleteDirectory(folder.toFile());
            }
        } catch (IOException e) {
            // It is another user's, or is being made or deleted right now.
        }
    }

    @Override
    public void close() throws IOException {
        try (lock) {
            FileUtils.deleteDirectory(path.toFile());
        }
    }
}
