package io.klaimflow.sql.dialect;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Spaces;
import java.nio.charset.StandardCharsets;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A row as the database gave it: its tuple is still JSON, in UTF-8, in a slice of an array. */
@SuppressWarnings("ArrayRecordComponent") // These are never compared.
public record RawRow(long id, byte[] bytes, int offset, int length) {
    /** From the columns id, size and tuple. */
    public static RawRow read(ResultSet row) throws SQLException {
        byte[] json = Objects.requireNonNullElse(row.getBytes(3), new byte[0]);
        return new RawRow(row.getLong(1), json, 0, json.length);
    }

    public static Spaces.Rows parseAll(List<RawRow> raw) {
        Spaces.Rows rows = new Spaces.Rows(new ArrayList<>(raw.size()), new ArrayList<>());
        raw.forEach(row -> row.addTo(rows, tuple -> true));
        return rows;
    }

    /** Adds this row unless it is readable and unwanted, and says whether it did. */
    public boolean addTo(Spaces.Rows rows, Predicate<List<Value>> wanted) {
        try {
            List<Value> tuple = Json.parseTuple(bytes, offset, length);
            return wanted.test(tuple) && rows.readable().add(new Spaces.Row(id, tuple));
        } catch (Failure e) {
            String json = new String(bytes, offset, length, StandardCharsets.UTF_8);
            return rows.unreadable().add(new Spaces.Unreadable(id, json, e.reason()));
        }
    }

    /** This row, if it matches or cannot be read. */
    public Spaces.@Nullable Row matching(Pattern pattern) {
        try {
            List<Value> tuple = Json.parseTuple(bytes, offset, length);
            return pattern.matches(tuple) ? new Spaces.Row(id, tuple) : null;
        } catch (Failure e) {
            return new Spaces.Row(id, List.of(), e.reason());
        }
    }

    /** Null if the row is unreadable. */
    @Nullable
    public List<Value> tuple() {
        try {
            return Json.parseTuple(bytes, offset, length);
        } catch (Failure e) {
            return null;
        }
    }
}
