package io.klaimflow.cli;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The tuples of a JSON Lines stream, in memory bounded by its longest line. */
final class JsonLines implements Iterator<List<Value>> {
    /** Leaves room for a tuple of the largest size that is spelled with escapes and spaces. */
    private static final int MAX_LINE_BYTES = 4 * Limits.MAX_VALUE_BYTES;

    private final InputStream in;
    private final String name;
    private final CharsetDecoder utf8 = StandardCharsets.UTF_8.newDecoder();
    private final byte[] buffer = new byte[1 << 16];
    private int start;
    private int end;
    private long lineNumber;
    private @Nullable List<Value> ahead;

    JsonLines(InputStream in, String name) {
        this.in = in;
        this.name = name;
    }

    /** An array is a tuple, and any other value a tuple of one field. */
    static List<Value> tuple(String json) {
        Value value = Json.parse(json);
        List<Value> tuple = value instanceof Value.Seq array ? array.items() : List.of(value);
        Limits.checkTuple(tuple);
        return tuple;
    }

    /** @throws Refusal that names the line, if it is bad */
    @Override
    public boolean hasNext() {
        try {
            while (ahead == null && fill()) {
                lineNumber++;
                String line = utf8.decode(readLine()).toString();
                line = lineNumber == 1 ? TextFiles.withoutMark(line) : line;
                ahead = line.isBlank() ? null : tuple(line);
            }
            return ahead != null;
        } catch (Failure e) {
            throw badLine(e.reason());
        } catch (CharacterCodingException e) {
            throw badLine("it is not UTF-8");
        } catch (IOException e) {
            throw new Refusal("cannot read " + name + ": " + Words.cause(e));
        }
    }

    @Override
    public List<Value> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        List<Value> tuple = Objects.requireNonNull(ahead);
        ahead = null;
        return tuple;
    }

    /** Lines are split before they are decoded, so that a bad byte is blamed on its own line. */
    private ByteBuffer readLine() throws IOException {
        ByteArrayOutputStream line = new ByteArrayOutputStream(0);
        while (fill()) {
            int stop = start;
            while (stop < end && buffer[stop] != '\n') {
                stop++;
            }
            if (line.size() + stop - start > MAX_LINE_BYTES) {
                throw badLine("it is over the limit of 32 MiB for a line, and of 8 MiB for a tuple");
            }
            line.write(buffer, start, stop - start);
            start = Math.min(stop + 1, end);
            if (stop < end) {
                break;
            }
        }
        return ByteBuffer.wrap(line.toByteArray());
    }

    /** Says whether there is a byte to read. The end is remembered, since a terminal would be asked for it again. */
    private boolean fill() throws IOException {
        if (start == end) {
            start = 0;
            end = in.read(buffer);
        }
        return start < end;
    }

    private Refusal badLine(String reason) {
        return new Refusal(name + ", line " + lineNumber + ": " + reason + "\nNothing was loaded.");
    }
}
