package io.klaimflow.cli.options;

import io.klaimflow.lang.value.Limits;
import io.klaimflow.runtime.error.Refusal;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads programs and configuration files, and explains why a file cannot be read. */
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
        return new Refusal("cannot read " + name + ": " + cause(e));
    }

    /** Java's messages for the commonest failures hold only the path. */
    static String cause(IOException e) {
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
