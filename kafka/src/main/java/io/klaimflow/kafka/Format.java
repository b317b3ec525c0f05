package io.klaimflow.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import io.klaimflow.lang.value.Values;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Base64;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a record's key or value is spelled in a tuple. In each, {@code null} stands for no bytes at all. */
enum Format {
    JSON,
    TEXT,
    BASE64;

    String setting() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Throws a {@link Failure} if the bytes are of another format. */
    Value read(byte @Nullable [] bytes) {
        if (bytes == null) {
            return Value.NULL;
        }
        Limits.checkSize(bytes.length);
        return switch (this) {
            case JSON -> Json.parse(text(bytes));
            case TEXT -> new Value.Str(Values.storable(text(bytes)));
            case BASE64 -> new Value.Str(Base64.getEncoder().encodeToString(bytes));
        };
    }

    /**
     * Throws a {@link Failure} if the value does not fit. That quotes no data, since a mark holds each different cause.
     *
     * @param part "key" or "value"
     */
    byte @Nullable [] write(String part, Value value) {
        if (value instanceof Value.Null) {
            return null;
        } else if (this == JSON) {
            return Json.write(value).getBytes(UTF_8);
        } else if (value instanceof Value.Str text) {
            try {
                return this == TEXT
                        ? text.value().getBytes(UTF_8)
                        : Base64.getDecoder().decode(text.value());
            } catch (IllegalArgumentException malformed) {
                throw new Failure("the record's " + part + " is not valid base64");
            }
        }
        throw new Failure(
                "a record's " + part + " must be a string or null, unless its site says " + part + " = \"json\"");
    }

    private static String text(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new Failure("not valid UTF-8");
        }
    }
}
