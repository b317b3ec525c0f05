package io.klaimflow.sql;

import io.klaimflow.runtime.store.StoredInstance;
import io.klaimflow.runtime.store.Tally;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that the three tables of instances share. A query has them right after the id and the size. */
final class Instances {
    static final String SIZE = "octet_length(bindings) + coalesce(octet_length(carried), 0)";
    static final String COLUMNS = "program, text_id, step, bindings, carried";

    private Instances() {}

    /** The shared columns, and then the table's own. */
    static List<String> columns(String... own) {
        return Stream.concat(Stream.of(COLUMNS.split(", ", -1)), Stream.of(own)).toList();
    }

    /** The values for {@link #columns}. */
    static @Nullable Object[] values(String program, StoredInstance instance, @Nullable Object... own) {
        @Nullable
        Object[] shared = {program, instance.text(), instance.position(), instance.bindings(), instance.carried()};
        @Nullable Object[] all = Arrays.copyOf(shared, shared.length + own.length);
        System.arraycopy(own, 0, all, shared.length, own.length);
        return all;
    }

    static String program(ResultSet row) throws SQLException {
        return text(row, 3);
    }

    static StoredInstance read(ResultSet row) throws SQLException {
        return new StoredInstance(text(row, 4), row.getInt(5), text(row, 6), row.getString(7));
    }

    /** SQLite's driver gives bytes at a fraction of the cost of a string. */
    static String text(ResultSet row, int column) throws SQLException {
        return new String(row.getBytes(column), StandardCharsets.UTF_8);
    }

    static List<Tally> tally(Session session, String table) {
        return session.list(
                "SELECT program, text_id, step, count(*) FROM " + table + " GROUP BY 1, 2, 3 ORDER BY 1, 2, 3",
                row -> new Tally(row.getString(1), row.getString(2), row.getInt(3), row.getLong(4)));
    }
}
