package io.klaimflow.sql.postgres;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Sends rows in COPY's text format. */
final class PostgresCopy {
    private static final int CHUNK_CHARS = 1 << 15;

    private PostgresCopy() {}

    static <T> void rows(Connection connection, String sql, List<T> items, Function<T, @Nullable Object[]> values)
            throws SQLException {
        CopyIn copy = connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql);
        try {
            StringBuilder chunk = new StringBuilder();
            for (Iterator<T> rest = items.iterator(); rest.hasNext(); ) {
                for (Object value : values.apply(rest.next())) {
                    append(chunk, value).append('\t');
                }
                chunk.setCharAt(chunk.length() - 1, '\n');
                if (chunk.length() > CHUNK_CHARS || !rest.hasNext()) {
                    byte[] bytes = chunk.toString().getBytes(StandardCharsets.UTF_8);
                    copy.writeToCopy(bytes, 0, bytes.length);
                    chunk.setLength(0);
                }
            }
            copy.endCopy();
        } finally {
            if (copy.isActive()) {
                // The driver would make the rollback wait for this COPY's end, for ever.
                connection.abort(Runnable::run);
            }
        }
    }

    private static StringBuilder append(StringBuilder chunk, @Nullable Object value) {
        if (value == null) {
            return chunk.append("\\N");
        }
        if (value instanceof byte[] bytes) {
            return chunk.append("\\\\x").append(HexFormat.of().formatHex(bytes));
        }
        if (value instanceof String text) {
            return chunk.append(text.replace("\\", "\\\\")
                    .replace("\n", "\\n")
                    .replace("\r", "\\r")
                    .replace("\t", "\\t"));
        }
        return chunk.append(value);
    }
}
