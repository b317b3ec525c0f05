package io.klaimflow.sql.usertable;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.util.ArrayList;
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
        ColumnMapping<C> mapping = resolve(session, table, kind);
        String owner = "the table " + table.name();
        if (!table.isView() && mapping.keys.stream().anyMatch(TableDefinition.Column::computed)) {
            throw session.refusal(
                    "a generated column of " + owner + " is marked as key; mark columns that can be written");
        }
        if (kind.queue() && !table.hasPrimaryKey()) {
            throw session.refusal(owner + " has no primary key, which a queue needs to order and delete its rows");
        }
        return mapping;
    }

    /** Refuses a table whose changes cannot be followed. */
    public static <C extends TableDefinition.Column> ColumnMapping<C> captured(
            Session session, TableDefinition<C> table, Locality.Changes kind) {
        if (table.isView()) {
            throw session.refusal(table.name()
                    + " is a view or a foreign table, and cannot be captured; capture the tables that it reads");
        }
        ColumnMapping<C> mapping = resolve(session, table, kind.table());
        if (!mapping.keys.isEmpty()
                && table.uniqueOn(mapping.keys).stream().allMatch(TableDefinition.Index::deferrable)) {
            throw session.refusal("the key of " + table.name()
                    + " is deferrable, so two rows can have one key for a while and their changes could not be told apart;"
                    + " make it NOT DEFERRABLE, or mark other columns as key");
        }
        return mapping;
    }

    private static <C extends TableDefinition.Column> ColumnMapping<C> resolve(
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
        return new ColumnMapping<>(table, fields, keys);
    }

    public boolean fits(Shape shape) {
        return shape.rules().size() == fields.size();
    }

    /** See {@link io.klaimflow.runtime.store.UserRows#asRead}. */
    public Pattern asRead(Pattern pattern) {
        return fits(pattern.shape())
                ? new Pattern(pattern.shape(), asRead(actuals(pattern.shape()), pattern.key()))
                : pattern;
    }

    /** The same for the seeks of a shape that fits. */
    public List<Seek<List<Value>>> asRead(Shape shape, List<Seek<List<Value>>> seeks) {
        List<C> actuals = actuals(shape);
        return seeks.stream()
                .map(seek -> new Seek<>(asRead(actuals, seek.key()), seek.afterId(), seek.rows()))
                .toList();
    }

    private List<Value> asRead(List<C> actuals, List<Value> key) {
        List<Value> read = new ArrayList<>(key.size());
        for (int i = 0; i < key.size(); i++) {
            read.add(actuals.get(i).asRead(key.get(i)));
        }
        return read;
    }

    /** The columns that order a view's rows. */
    public List<C> viewOrder() {
        return keys.isEmpty() ? fields : keys;
    }

    /** Whether an insert leaves no column to its default. */
    public boolean listsAllColumns() {
        return table.columns().stream().allMatch(column -> column.computed() || fields.contains(column));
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
