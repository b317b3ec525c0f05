package io.klaimflow.cli.options;

import io.klaimflow.api.internal.DiskFile;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.runtime.error.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads configuration files, and explains why a file cannot be read. */
final class TextFiles {
    private static final String BYTE_ORDER_MARK = "\uFEFF";

    private TextFiles() {}

    /** @param name as the user gave it */
    static String read(Path path, String name) {
        try (InputStream in = Files.newInputStream(path)) {
            byte[] bytes = in.readNBytes(Limits.MAX_PROGRAM_BYTES + 1);
            if (bytes.length > Limits.MAX_PROGRAM_BYTES) {
                throw new Refusal(name + " is over the limit of 1 MiB");
            }
            String text = StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString();
            return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
        } catch (IOException e) {
            throw cannotRead(name, e);
        }
    }

    static Refusal cannotRead(String name, IOException e) {
        return new Refusal("cannot read " + name + ": " + DiskFile.cause(e));
    }
}
