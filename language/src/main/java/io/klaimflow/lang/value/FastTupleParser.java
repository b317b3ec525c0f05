package io.klaimflow.lang.value;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the commonest kind of tuple: a short one of small integers and of ASCII strings without escapes. Setting a parser up
 * takes several times as long as that. It never refuses a text, but leaves all that it is unsure of to {@link JsonReader}.
 */
final class FastTupleParser {
    /** Far below every limit. */
    private static final int MAX_BYTES = 4096;

    private static final int MAX_DIGITS = 18;

    private final byte[] json;
    private final int end;
    private int at;

    private FastTupleParser(byte[] json, int offset, int length) {
        this.json = json;
        this.at = offset;
        this.end = offset + length;
    }

    /** Null unless the bytes are such a tuple. */
    static @Nullable List<Value> read(byte[] json, int offset, int length) {
        return length > MAX_BYTES ? null : new FastTupleParser(json, offset, length).fields();
    }

    private @Nullable List<Value> fields() {
        if (!skip('[')) {
            return null;
        }
        List<Value> fields = new ArrayList<>(4);
        do {
            // PostgreSQL writes one after each comma.
            skip(' ');
            Value field = skip('"') ? string() : integer();
            if (field == null) {
                return null;
            }
            fields.add(field);
        } while (skip(','));
        return skip(']') && at == end ? fields : null;
    }

    private @Nullable Value string() {
        int start = at;
        // The bytes of other characters than ASCII's are negative.
        while (at < end && json[at] >= ' ' && json[at] != '"' && json[at] != '\\') {
            at++;
        }
        int length = at - start;
        return skip('"') ? new Value.Str(new String(json, start, length, StandardCharsets.ISO_8859_1)) : null;
    }

    private @Nullable Value integer() {
        boolean negative = skip('-');
        int start = at;
        long value = 0;
        while (at < end && json[at] >= '0' && json[at] <= '9') {
            value = 10 * value + (json[at++] - '0');
        }
        int digits = at - start;
        boolean plain = digits == 1 || (digits > 1 && digits <= MAX_DIGITS && json[start] != '0');
        return plain ? Value.Num.of(negative ? -value : value) : null;
    }

    private boolean skip(char expected) {
        if (at < end && json[at] == expected) {
            at++;
            return true;
        }
        return false;
    }
}
