package io.klaimflow.cli.options;

import io.klaimflow.api.internal.DiskFile;
import io.klaimflow.cli.output.ProgressBar;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * Bytes that can be read again and again. A pipe is kept in a temporary file as far as it has been read, so that a bad
 * line is found without waiting for the end, and no transaction waits for the pipe.
 */
final class InputFile implements AutoCloseable {
    private final String name;
    private final FileChannel channel;
    private final ProgressBar progress;
    /** Null after the end of input, because reading a terminal again would wait for a second Ctrl-D. */
    private @Nullable InputStream pipe;

    private InputFile(String name, FileChannel channel, @Nullable InputStream pipe, ProgressBar progress) {
        this.name = name;
        this.channel = channel;
        this.pipe = pipe;
        this.progress = progress;
    }

    static InputFile of(String name, Path path, ProgressBar progress) {
        try {
            return Files.isRegularFile(path)
                    ? new InputFile(name, FileChannel.open(path), null, progress)
                    : of(name, Files.newInputStream(path), progress);
        } catch (IOException e) {
            throw TextFiles.cannotRead(name, e);
        }
    }

    static InputFile of(String name, InputStream pipe, ProgressBar progress) {
        try {
            FileChannel spool = FileChannel.open(
                    Files.createTempFile("klaim-", ".input"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
            return new InputFile(name, spool, pipe, progress);
        } catch (IOException e) {
            throw cannotSpool(name, e);
        }
    }

    /** A stream from the first byte on, which need not be closed. */
    InputStream open() {
        return new InputStream() {
            private long position;

            @Override
            public int read() {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
            }

            @Override
            public int read(byte[] bytes, int offset, int length) {
                try {
                    int count = channel.read(ByteBuffer.wrap(bytes, offset, length), position);
                    count = count < 0 ? readPipe(bytes, offset, length) : count;
                    long before = position;
                    position += Math.max(0, count);
                    progress.advance(name, before, position, pipe == null ? channel.size() : ProgressBar.UNKNOWN);
                    return count;
                } catch (IOException e) {
                    throw TextFiles.cannotRead(name, e);
                }
            }
        };
    }

    private int readPipe(byte[] bytes, int offset, int length) throws IOException {
        if (pipe == null) {
            return -1;
        }
        int count = pipe.read(bytes, offset, length);
        if (count < 0) {
            pipe.close();
            pipe = null;
            return count;
        }
        try {
            for (ByteBuffer rest = ByteBuffer.wrap(bytes, offset, count); rest.hasRemaining(); ) {
                channel.write(rest);
            }
        } catch (IOException e) {
            throw cannotSpool(name, e);
        }
        return count;
    }

    private static UncheckedIOException cannotSpool(String name, IOException e) {
        return new UncheckedIOException(
                "cannot keep " + name + " in " + System.getProperty("java.io.tmpdir") + ": " + DiskFile.cause(e), e);
    }

    @Override
    public void close() {
        try (channel) {
            if (pipe != null) {
                pipe.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException("cannot close " + name + ": " + DiskFile.cause(e), e);
        }
    }
}
