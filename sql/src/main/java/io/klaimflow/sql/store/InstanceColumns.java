package io.klaimflow.sql.store;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.model.CauseCount;
import io.klaimflow.runtime.model.InstanceCount;
import io.klaimflow.runtime.model.InstanceState;
import io.klaimflow.runtime.model.Parent;
import io.klaimflow.runtime.model.StoredInstance;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The columns that every table of instances has. A query selects id, size, these, and then the table's own columns. */
public final class InstanceColumns {
    static final String SIZE = "octet_length(bindings) + coalesce(octet_length(operands), 0)";
    private static final List<String> SHARED = List.of(
            "program",
            "instance_id",
            "parent",
            "text_id",
            "step",
            "bindings",
            "shared",
            "instance_state",
            "operands",
            "history",
            "retries");
    static final String COLUMNS = String.join(", ", SHARED);

    /** The number of a query's first own column. */
    static final int OWN = 3 + SHARED.size();

    private InstanceColumns() {}

    /** The shared columns, and then the table's own. */
    static List<String> columns(String... own) {
        return Stream.concat(SHARED.stream(), Stream.of(own)).toList();
    }

    /** The values for {@link #columns}. */
    static @Nullable Object[] values(String program, StoredInstance instance, @Nullable Object... own) {
        Parent parent = instance.parent();
        List<Value> operands = instance.state().operands();
        HistoryRef history = instance.history();
        Map<String, Value> hashes = new HashMap<>();
        instance.shared().forEach((name, hash) -> hashes.put(name, new Value.Str(hash)));
        @Nullable
        Object[] shared = {
            program,
            instance.id(),
            parent == null ? null : Json.write(parent.toValue()),
            instance.text(),
            instance.position(),
            instance.bindings(),
            hashes.isEmpty() ? null : Json.write(Value.Obj.of(hashes)),
            instance.state().name(),
            operands.isEmpty() ? null : Json.writeTuple(operands),
            history == null ? null : history.encode(),
            instance.retries() == 0 ? null : instance.retries()
        };
        return Sql.append(shared, own);
    }

    static String program(ResultSet row) throws SQLException {
        return text(row, 3);
    }

    static StoredInstance read(ResultSet row) throws SQLException {
        String parent = row.getString(5);
        String hashes = row.getString(9);
        byte[] operands = row.getBytes(11);
        Map<String, String> shared = new HashMap<>();
        if (hashes != null) {
            Json.parseFields(hashes).forEach((name, hash) -> shared.put(name, ((Value.Str) hash).value()));
        }
        return new StoredInstance(
                row.getLong(4),
                parent == null ? null : Parent.of(Json.parse(parent)),
                text(row, 6),
                row.getInt(7),
                text(row, 8),
                shared,
                InstanceState.of(text(row, 10), operands == null ? List.of() : Json.parseRow(operands)),
                history(row, 12),
                row.getInt(13));
    }

    static @Nullable HistoryRef history(ResultSet row, int column) throws SQLException {
        byte[] encoded = row.getBytes(column);
        return encoded == null ? null : HistoryRef.decode(new String(encoded, StandardCharsets.UTF_8));
    }

    /** SQLite's driver gives bytes at a fraction of the cost of a string. */
    static String text(ResultSet row, int column) throws SQLException {
        return new String(row.getBytes(column), StandardCharsets.UTF_8);
    }

    public static List<InstanceCount> tally(Session session, String table, String amount) {
        return session.list(
                "SELECT program, text_id, step, " + amount + " FROM " + table + " GROUP BY 1, 2, 3 ORDER BY 1, 2, 3",
                row -> new InstanceCount(row.getString(1), row.getString(2), row.getInt(3), row.getLong(4)));
    }

    static List<CauseCount> causes(Session session, String table, String line, String cause, String program) {
        return session.list(
                "SELECT text_id, step, " + line + ", substr(coalesce(" + cause + ", ''), 1, " + CauseCount.CAUSE_CHARS
                        + "), CASE WHEN retries > 0 THEN 1 ELSE 0 END, count(*), min(id) FROM " + table
                        + " WHERE program = ? GROUP BY 1, 2, 3, 4, 5",
                row -> new CauseCount(
                        row.getString(1),
                        row.getInt(2),
                        row.getInt(3),
                        row.getString(4),
                        row.getInt(5) != 0,
                        row.getLong(6),
                        row.getLong(7)),
                program);
    }
}
