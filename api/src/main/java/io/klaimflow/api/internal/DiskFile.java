package io.klaimflow.api.internal;

import io.klaimflow.api.RefusalException;
import io.klaimflow.lang.SourceFile;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/**
 * A program's file, read from a file system.
 *
 * @param identity the path without links
 */
public record DiskFile(Path path, String identity, String text) implements SourceFile {
    /**
     * @param name as the user gave it
     * @throws RefusalException if it cannot be read
     */
    public static DiskFile read(Path path, String name) {
        try {
            return read(path);
        } catch (Failure e) {
            throw new RefusalException("cannot read " + name + ": " + e.reason(), null);
        }
    }

    @Override
    public DiskFile resolve(String other) {
        try {
            Path found = path.resolveSibling(other);
            // Reading a pipe or a device may never end.
            if (Files.exists(found) && !Files.isRegularFile(found)) {
                throw new Failure("it is not a file");
            }
            return read(found);
        } catch (InvalidPathException e) {
            throw new Failure("it is not a valid path");
        }
    }

    private static DiskFile read(Path path) {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(Limits.MAX_PROGRAM_BYTES + 1);
            if (bytes.length > Limits.MAX_PROGRAM_BYTES) {
                throw new Failure("it is over the limit of 1 MiB");
            }
            String text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            // A pipe has no real path.
            return new DiskFile(path, (Files.isRegularFile(path) ? path.toRealPath() : path).toString(), text);
        } catch (IOException e) {
            throw new Failure(cause(e));
        }
    }

    /** Java's messages for the commonest failures hold only the path. */
    public static String cause(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file";
        }
        if (e instanceof AccessDeniedException) {
            return "permission denied";
        }
        if (e instanceof CharacterCodingException) {
            return "it is not UTF-8";
        }
        return String.valueOf(e instanceof FileSystemException failure ? failure.getReason() : e.getMessage());
    }
}
