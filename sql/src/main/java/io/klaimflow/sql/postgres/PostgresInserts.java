package io.klaimflow.sql.postgres;

import io.klaimflow.sql.dialect.Session;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Adds rows to the store's own tables: a few as arrays, and many in COPY's text format. */
final class PostgresInserts {
    private static final int CHUNK_CHARS = 1 << 15;

    private PostgresInserts() {}

    /** The statement is the same for any number of rows, so that it stays prepared. */
    static void send(Session session, String table, List<String> columns, List<@Nullable Object[]> rows) {
        List<String> selected = new ArrayList<>();
        List<Object> arrays = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            @Nullable Object[] array = array(rows, column);
            selected.add(
                    array == null
                            ? "NULL"
                            : "unnest(?::"
                                    + (array instanceof Long[]
                                            ? "bigint"
                                            : array instanceof String[] ? "text" : "bytea")
                                    + "[])");
            if (array != null) {
                arrays.add(array);
            }
        }
        session.send(
                "INSERT INTO " + table + " (" + String.join(", ", columns) + ") SELECT " + String.join(", ", selected),
                arrays.toArray());
    }

    /** Null if all of the column's values are. */
    private static @Nullable Object @Nullable [] array(List<@Nullable Object[]> rows, int column) {
        @Nullable Object[] array = null;
        for (int row = 0; row < rows.size(); row++) {
            Object value = rows.get(row)[column];
            if (value != null) {
                value = value instanceof Integer small ? Long.valueOf(small) : value;
                array = array == null ? (Object[]) Array.newInstance(value.getClass(), rows.size()) : array;
                array[row] = value;
            }
        }
        return array;
    }

    static <T> void copy(
            Connection connection,
            String table,
            List<String> columns,
            List<T> items,
            Function<T, @Nullable Object[]> values)
            throws SQLException {
        CopyIn copy = connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY " + table + " (" + String.join(", ", columns) + ") FROM STDIN");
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
