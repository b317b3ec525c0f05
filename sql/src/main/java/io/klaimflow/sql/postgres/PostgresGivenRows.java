package io.klaimflow.sql.postgres;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.sql.dialect.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a statement is given to write, as the table {@code given} with the columns f0, f1 and so on, and
 * {@code ordinal}. A field whose values are all plain numbers or strings travels as an array. The others travel as JSON, which
 * the server turns into their columns' types.
 */
final class PostgresGivenRows {
    private final List<PostgresColumn> fields;
    private final List<Integer> inArrays = new ArrayList<>();
    private final List<Integer> inJson = new ArrayList<>();

    /** @param tuples all that will be given, in one execution or several */
    PostgresGivenRows(List<PostgresColumn> fields, List<List<Value>> tuples) {
        this.fields = fields;
        for (int field = 0; field < fields.size(); field++) {
            (fitsArray(field, tuples) ? inArrays : inJson).add(field);
        }
    }

    private boolean fitsArray(int field, List<List<Value>> tuples) {
        PostgresColumn.Family family = fields.get(field).family();
        if (family != PostgresColumn.Family.INTEGER && family != PostgresColumn.Family.TEXT) {
            return false;
        }
        for (List<Value> tuple : tuples) {
            Value value = tuple.get(field);
            boolean fits = family == PostgresColumn.Family.TEXT
                    ? value instanceof Value.Str
                    : value instanceof Value.Num number
                            && number.isInt()
                            && number.value().precision() <= 18;
            if (!fits && !(value instanceof Value.Null)) {
                return false;
            }
        }
        return true;
    }

    private boolean isInteger(int field) {
        return fields.get(field).family() == PostgresColumn.Family.INTEGER;
    }

    /** For a FROM clause. */
    String sql() {
        List<String> functions = new ArrayList<>();
        inArrays.forEach(field -> functions.add(isInteger(field) ? "unnest(?::bigint[])" : "unnest(?::text[])"));
        if (!inJson.isEmpty()) {
            functions.add("jsonb_to_recordset(?::jsonb) AS ("
                    + Sql.join(
                            inJson,
                            ", ",
                            field -> "f" + field + " " + fields.get(field).inputType()) + ")");
        }
        return "ROWS FROM (" + String.join(", ", functions) + ") WITH ORDINALITY AS given ("
                + Stream.concat(inArrays.stream(), inJson.stream())
                        .map(field -> "f" + field)
                        .collect(Collectors.joining(", "))
                + ", ordinal)";
    }

    /** The column's value in a row of {@code given}. */
    String value(PostgresColumn column) {
        String given = "given.f" + fields.indexOf(column) + "::" + column.type();
        return column.storesNullAsJson() ? "coalesce(" + given + ", 'null')" : given;
    }

    /** Those of {@link #sql}. */
    Object[] parameters(List<List<Value>> tuples) {
        List<Object> parameters = new ArrayList<>();
        for (int field : inArrays) {
            @Nullable Object[] array = isInteger(field) ? new Long[tuples.size()] : new String[tuples.size()];
            for (int row = 0; row < array.length; row++) {
                Value value = tuples.get(row).get(field);
                if (value instanceof Value.Num number) {
                    array[row] = number.value().longValue();
                } else if (value instanceof Value.Str text) {
                    array[row] = text.value();
                }
            }
            parameters.add(array);
        }
        if (!inJson.isEmpty()) {
            parameters.add(json(tuples));
        }
        return parameters.toArray();
    }

    private String json(List<List<Value>> tuples) {
        StringBuilder json = new StringBuilder();
        for (List<Value> tuple : tuples) {
            json.append(json.isEmpty() ? '[' : ',');
            char before = '{';
            for (int field : inJson) {
                Json.append(json.append(before).append("\"f").append(field).append("\":"), tuple.get(field));
                before = ',';
            }
            json.append('}');
        }
        return json.append(']').toString();
    }
}
