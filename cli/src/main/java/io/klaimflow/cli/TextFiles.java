package io.klaimflow.cli;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.runtime.error.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads the small files that people write: programs and configuration. */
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
            return withoutMark(StandardCharsets.UTF_8
                    .newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString());
        } catch (IOException e) {
            throw new Refusal("cannot read " + name + ": " + Words.cause(e));
        }
    }

    static String withoutMark(String text) {
        return text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    }
}
