package io.klaimflow.files;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.util.function.Supplier;

/**
 * The characters of a file that can be read any number of times.
 *
 * @param bytes gives streams that start at the beginning, hold nothing to close, and fail only with unchecked exceptions
 */
public record TextSource(Supplier<InputStream> bytes, Charset charset) {
    public static final String ENCODING_HINT =
            "name the file's encoding, such as --encoding windows-1252 or --encoding UTF-16";

    /** Starts after the byte-order mark. Bytes that are not of the charset are a {@link BadInput}. */
    public Reader open() {
        BufferedReader reader = new BufferedReader(new InputStreamReader(bytes.get(), charset.newDecoder()) {
            @Override
            public int read(char[] chars, int offset, int length) throws IOException {
                try {
                    return super.read(chars, offset, length);
                } catch (CharacterCodingException e) {
                    throw new BadInput(lineOfBadBytes(), "it is not " + charset + "; " + ENCODING_HINT);
                }
            }
        });
        try {
            reader.mark(1);
            if (reader.read() != '\uFEFF') {
                reader.reset();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return reader;
    }

    /** A decoder does not say where it failed, so decode with two replacement characters and find where they differ. */
    private long lineOfBadBytes() throws IOException {
        Reader one = replacingWith("1");
        Reader other = replacingWith("2");
        long line = 1;
        int previous = 0;
        for (int c = one.read(); c >= 0 && c == other.read(); previous = c, c = one.read()) {
            line += c == '\r' || (c == '\n' && previous != '\r') ? 1 : 0;
        }
        return line;
    }

    private Reader replacingWith(String replacement) {
        CharsetDecoder decoder = charset.newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .onUnmappableCharacter(CodingErrorAction.REPLACE)
                .replaceWith(replacement);
        return new BufferedReader(new InputStreamReader(bytes.get(), decoder));
    }
}
