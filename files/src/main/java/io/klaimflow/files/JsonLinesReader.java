package io.klaimflow.files;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.io.IOException;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a tuple from each line. */
public final class JsonLinesReader implements TupleReader {
    /** Leaves room for a tuple of the largest size that is spelled with escapes and spaces. */
    private static final int MAX_LINE_CHARS = 4 * Limits.MAX_VALUE_BYTES;

    private final Reader in;
    private final char[] buffer = new char[1 << 15];
    private int start;
    private int end;
    private long lineNumber;
    private boolean afterCarriageReturn;

    public JsonLinesReader(TextSource text) {
        this.in = text.open();
    }

    @Override
    public @Nullable List<Value> read() {
        while (fill()) {
            if (afterCarriageReturn && buffer[start] == '\n') {
                afterCarriageReturn = false;
                start++;
                continue;
            }
            lineNumber++;
            String line = readLine();
            if (!line.isBlank()) {
                try {
                    return Json.asTuple(Json.parse(line));
                } catch (Failure e) {
                    throw new BadInput(lineNumber, e.reason() + hint(line));
                }
            }
        }
        return null;
    }

    private String hint(String line) {
        if (lineNumber > 1) {
            return "";
        }
        return line.indexOf(0) >= 0
                ? "; " + TextSource.ENCODING_HINT
                : "\nThe input was read as JSON Lines; --input-format chooses csv, tsv or json.";
    }

    /** Unlike the JDK's, this gives up on a line that has no end. */
    private String readLine() {
        StringBuilder earlier = null;
        while (true) {
            int stop = start;
            while (stop < end && buffer[stop] != '\n' && buffer[stop] != '\r') {
                stop++;
            }
            String part = new String(buffer, start, stop - start);
            boolean complete = stop < end;
            afterCarriageReturn = complete && buffer[stop] == '\r';
            start = complete ? stop + 1 : end;
            if (earlier == null && complete) {
                return part;
            }
            earlier = earlier == null ? new StringBuilder() : earlier;
            if (earlier.length() + part.length() > MAX_LINE_CHARS) {
                throw new BadInput(
                        lineNumber, "it is over the limit of 32 MiB for a line, and of 8 MiB for a tuple" + hint(part));
            }
            earlier.append(part);
            if (complete || !fill()) {
                return earlier.toString();
            }
        }
    }

    /** Says whether there is a character to read. */
    private boolean fill() {
        if (start == end) {
            start = 0;
            try {
                end = in.read(buffer);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return start < end;
    }
}
