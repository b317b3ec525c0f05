package io.klaimflow.sql;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Shape;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Which columns a locality's fields are.
 *
 * @param keys those that it marks
 */
record Mapping<C extends Layout.Column>(Layout<C> table, List<C> fields, List<C> keys) {
    /** Refuses a table that cannot serve the locality. */
    static <C extends Layout.Column> Mapping<C> of(Session session, Layout<C> table, Locality.Table kind) {
        String owner = "the table " + table.name();
        List<String> names = table.columnNames();
        Function<String, C> column = name ->
                Layout.named(table.columns(), new TableName.Part(name, false).among(names, session, owner, "column"));
        List<C> fields = kind.columns().stream().map(column).toList();
        List<C> keys = kind.keys().stream().map(column).toList();
        for (C field : fields) {
            if (fields.indexOf(field) != fields.lastIndexOf(field)) {
                throw session.refusal("the column " + field.name() + " of " + owner + " is listed twice");
            }
        }
        if (!keys.isEmpty() && table.uniqueOn(keys).isEmpty()) {
            throw session.refusal(owner + " has no primary key or unique index on exactly ("
                    + Layout.joined(keys, ", ", Layout.Column::name) + "); add one, or mark other columns as key");
        }
        if (keys.stream().anyMatch(Layout.Column::computed)) {
            throw session.refusal(
                    "a generated column of " + owner + " is marked as key; mark columns that can be written");
        }
        if (kind.queue() && !table.hasPrimaryKey()) {
            throw session.refusal(owner + " has no primary key, which a queue needs to order and delete its rows");
        }
        return new Mapping<>(table, fields, keys);
    }

    /** The columns that an insert fills. If all are computed, it is left to the database to say so. */
    List<C> inserted() {
        List<C> plain = fields.stream().filter(field -> !field.computed()).toList();
        return plain.isEmpty() ? fields : plain;
    }

    /** The columns that an upsert changes in a row that is there. */
    List<C> updated() {
        return fields.stream()
                .filter(field -> !field.computed() && !keys.contains(field))
                .toList();
    }

    /** The columns of the shape's actual fields. */
    List<C> actuals(Shape shape) {
        return IntStream.range(0, fields.size())
                .filter(i -> shape.rules().get(i) == FieldRule.ACTUAL)
                .mapToObj(fields::get)
                .toList();
    }
}
