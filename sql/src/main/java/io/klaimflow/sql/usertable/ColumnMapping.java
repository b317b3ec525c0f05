package io.klaimflow.sql.usertable;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.util.List;
import java.util.function.Function;

/**
 * Maps a locality's fields to the columns of a user's table.
 *
 * @param keys the columns that the program marks as the key
 */
public record ColumnMapping<C extends TableDefinition.Column>(TableDefinition<C> table, List<C> fields, List<C> keys) {
    /** Refuses a table that cannot serve the locality. */
    public static <C extends TableDefinition.Column> ColumnMapping<C> of(
            Session session, TableDefinition<C> table, Locality.Table kind) {
        String owner = "the table " + table.name();
        List<String> names = table.columnNames();
        Function<String, C> column = name -> TableDefinition.named(
                table.columns(), new TableName.Part(name, false).among(names, session, owner, "column"));
        List<C> fields = kind.columns().stream().map(column).toList();
        List<C> keys = kind.keys().stream().map(column).toList();
        for (C field : fields) {
            if (fields.indexOf(field) != fields.lastIndexOf(field)) {
                throw session.refusal("the column " + field.name() + " of " + owner + " is listed twice");
            }
        }
        if (table.isView() && kind.queue()) {
            throw session.refusal(
                    table.name()
                            + " is a view or a foreign table, and cannot be a queue, which deletes its rows; declare it as a table to read it");
        }
        if (table.isView()) {
            return new ColumnMapping<>(table, fields, keys);
        }
        if (!keys.isEmpty() && table.uniqueOn(keys).isEmpty()) {
            throw session.refusal(owner + " has no primary key or unique index on exactly ("
                    + Sql.join(keys, ", ", TableDefinition.Column::name) + "); add one, or mark other columns as key");
        }
        if (keys.stream().anyMatch(TableDefinition.Column::computed)) {
            throw session.refusal(
                    "a generated column of " + owner + " is marked as key; mark columns that can be written");
        }
        if (kind.queue() && !table.hasPrimaryKey()) {
            throw session.refusal(owner + " has no primary key, which a queue needs to order and delete its rows");
        }
        return new ColumnMapping<>(table, fields, keys);
    }

    public boolean fits(Shape shape) {
        return shape.rules().size() == fields.size();
    }

    /** The columns that order a view's rows. */
    public List<C> viewOrder() {
        return keys.isEmpty() ? fields : keys;
    }

    /** The columns that an insert fills. If all are computed, it is left to the database to say so. */
    public List<C> inserted() {
        List<C> plain = fields.stream().filter(field -> !field.computed()).toList();
        return plain.isEmpty() ? fields : plain;
    }

    /** The columns that an upsert changes in a row that is there. */
    public List<C> updated() {
        return fields.stream()
                .filter(field -> !field.computed() && !keys.contains(field))
                .toList();
    }

    /** The columns of the shape's actual fields. */
    public List<C> actuals(Shape shape) {
        return shape.actuals().stream().map(fields::get).toList();
    }

    /** An update's SET clause. A null leaves a generated id as it is, which is read from the row by this prefix. */
    public static <C extends TableDefinition.Column> String assignments(
            List<C> columns, String prefix, Function<C, String> value) {
        Function<C, String> orOld = column -> column.numbered()
                ? "coalesce(" + value.apply(column) + ", " + prefix + column.sql() + ")"
                : value.apply(column);
        return " SET " + Sql.join(columns, ", ", column -> column.sql() + " = " + orOld.apply(column));
    }
}
