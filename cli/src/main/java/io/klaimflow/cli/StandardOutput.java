package io.klaimflow.cli;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Reports write errors such as a full disk, which a {@code PrintStream} would hide. A closed pipe stays quiet. */
final class StandardOutput extends FileOutputStream {
    StandardOutput() {
        super(FileDescriptor.out);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        try {
            super.write(bytes, offset, length);
        } catch (IOException e) {
            if ("Broken pipe".equals(e.getMessage())) {
                throw e;
            }
            throw new UncheckedIOException("cannot write the output: " + e.getMessage(), e);
        }
    }
}
