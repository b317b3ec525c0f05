package io.klaimflow.cli;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.Refusal;
import io.klaimflow.runtime.admin.Tuples;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/**
 * The input files of one command. Each is read to its end when it is added, so that a bad line in any of them is found
 * before a store is touched. A pipe is kept in a temporary file meanwhile, so that no transaction waits for it.
 */
final class Inputs implements AutoCloseable {
    static final String STANDARD_INPUT = "-";

    private final Invocation invocation;
    private final List<FileChannel> open = new ArrayList<>();
    private final List<Tuples.Load> loads = new ArrayList<>();
    private boolean standardInputRead;

    Inputs(Invocation invocation) {
        this.invocation = invocation;
    }

    List<Tuples.Load> loads() {
        return loads;
    }

    void add(String space, String file) {
        String name = file.equals(STANDARD_INPUT) ? "standard input" : file;
        try {
            FileChannel checked = check(file, name);
            loads.add(new Tuples.Load(space, () -> tuples(rewind(checked, name), name)));
        } catch (IOException e) {
            throw new Refusal("cannot read " + name + ": " + Words.cause(e));
        }
    }

    private static Iterator<List<Value>> tuples(InputStream in, String name) {
        return new JsonLines(in, name);
    }

    private FileChannel check(String file, String name) throws IOException {
        if (file.equals(STANDARD_INPUT)) {
            if (standardInputRead) {
                throw new Refusal("standard input can be loaded only once");
            }
            standardInputRead = true;
            return checkAndSpool(invocation.console().in(), name);
        }
        Path path = invocation.path(file);
        if (!Files.isRegularFile(path)) {
            try (InputStream pipe = Files.newInputStream(path)) {
                return checkAndSpool(pipe, name);
            }
        }
        FileChannel channel = FileChannel.open(path);
        open.add(channel);
        tuples(rewind(channel, name), name).forEachRemaining(tuple -> {});
        return channel;
    }

    private FileChannel checkAndSpool(InputStream pipe, String name) {
        FileChannel spool = createSpool(name);
        InputStream copying = new FilterInputStream(pipe) {
            @Override
            public int read(byte[] bytes, int offset, int length) throws IOException {
                int count = super.read(bytes, offset, length);
                try {
                    Channels.newOutputStream(spool).write(bytes, offset, Math.max(0, count));
                } catch (IOException e) {
                    throw cannotSpool(name, e);
                }
                return count;
            }
        };
        tuples(copying, name).forEachRemaining(tuple -> {});
        return spool;
    }

    private FileChannel createSpool(String name) {
        try {
            FileChannel spool = FileChannel.open(
                    Files.createTempFile("klaim-", ".input"),
                    StandardOpenOption.READ,
                    StandardOpenOption.WRITE,
                    StandardOpenOption.DELETE_ON_CLOSE);
            open.add(spool);
            return spool;
        } catch (IOException e) {
            throw cannotSpool(name, e);
        }
    }

    private static UncheckedIOException cannotSpool(String name, IOException e) {
        return new UncheckedIOException(
                "cannot keep " + name + " in " + System.getProperty("java.io.tmpdir") + ": " + Words.cause(e), e);
    }

    private static InputStream rewind(FileChannel channel, String name) {
        try {
            return Channels.newInputStream(channel.position(0));
        } catch (IOException e) {
            throw new Refusal("cannot read " + name + ": " + Words.cause(e));
        }
    }

    @Override
    public void close() {
        for (FileChannel channel : open) {
            try {
                channel.close();
            } catch (IOException e) {
                throw new UncheckedIOException("cannot close an input file: " + Words.cause(e), e);
            }
        }
    }
}
