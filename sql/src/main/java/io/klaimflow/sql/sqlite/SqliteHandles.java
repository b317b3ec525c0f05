package io.klaimflow.sql.sqlite;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The values that order a row, with a blob in a buffer so that equal ones are equal, and their spelling as storable text. */
@SuppressWarnings("ByteBufferBackingArray") // A handle wraps whole arrays.
final class SqliteHandles {
    private SqliteHandles() {}

    /** From the columns that follow the tuple. */
    static List<@Nullable Object> read(ResultSet row, int count) throws SQLException {
        List<@Nullable Object> handle = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            Object value = row.getObject(2 + i);
            if (value instanceof Integer small) {
                handle.add(small.longValue());
            } else {
                handle.add(value instanceof byte[] blob ? ByteBuffer.wrap(blob) : value);
            }
        }
        return handle;
    }

    /** One of a handle's values, as the driver takes it. */
    static @Nullable Object parameter(@Nullable Object value) {
        return value instanceof ByteBuffer blob ? blob.array() : value;
    }

    static List<@Nullable Object> parameters(List<@Nullable Object> handle) {
        List<@Nullable Object> parameters = new ArrayList<>(handle.size());
        handle.forEach(value -> parameters.add(parameter(value)));
        return parameters;
    }

    static String place(List<@Nullable Object> handle) {
        StringJoiner place = new StringJoiner(",");
        for (Object value : handle) {
            if (value instanceof String text) {
                place.add("t" + Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8)));
            } else if (value instanceof ByteBuffer blob) {
                place.add("b" + Base64.getEncoder().encodeToString(blob.array()));
            } else if (value instanceof Double real) {
                place.add("r" + Double.toHexString(real));
            } else {
                place.add(value == null ? "n" : "i" + value);
            }
        }
        return place.toString();
    }

    static List<@Nullable Object> parse(String place) {
        List<@Nullable Object> handle = new ArrayList<>();
        for (String part : place.split(",", -1)) {
            String rest = part.substring(1);
            switch (part.charAt(0)) {
                case 't' -> handle.add(new String(Base64.getDecoder().decode(rest), StandardCharsets.UTF_8));
                case 'b' -> handle.add(ByteBuffer.wrap(Base64.getDecoder().decode(rest)));
                case 'r' -> handle.add(Double.valueOf(rest));
                case 'i' -> handle.add(Long.valueOf(rest));
                default -> handle.add(null);
            }
        }
        return handle;
    }
}
