package io.klaimflow.sql.usertable;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.UserRows;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Sql;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A table or view of the user's, as the database describes it.
 *
 * @param name without schema or quotes
 * @param sql the whole name, quoted
 * @param order what tells rows apart and orders them: the primary key, or else where they are stored. A view has none.
 * @param indexes those that cover all rows. An expression among their columns is the empty string.
 */
public record TableDefinition<C extends TableDefinition.Column>(
        String name, String sql, List<C> columns, List<C> order, boolean hasPrimaryKey, List<Index> indexes) {
    public interface Column {
        String name();

        /** Whether its declaration allows NULL. */
        boolean nullable();

        /** Whether the database always works out the value, so that none can be written. */
        boolean computed();

        /** Whether the database generates ids for this column. */
        boolean numbered();

        /** See {@link UserRows#keepsExactly}. It is not asked of a value that the database would replace by its own. */
        boolean keepsExactly(Value value);

        /** The value as a row that has it reads, if the column finds it by other spellings too. */
        default Value asRead(Value value) {
            return value;
        }

        default String sql() {
            return Identifiers.quote(name());
        }
    }

    public record Index(List<String> columns, boolean unique, boolean deferrable) {}

    public static <C extends Column> TableDefinition<C> view(String name, String sql, List<C> columns) {
        return new TableDefinition<>(name, sql, columns, List.of(), false, List.of());
    }

    /** Whether it is a view of any kind, or a foreign table. */
    public boolean isView() {
        return order.isEmpty();
    }

    /** The columns that order the rows, for a query that calls the table {@code t}. */
    public String orderBy() {
        return Sql.join(order, ", ", column -> "t." + column.sql());
    }

    public List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    public boolean leadsAnIndex(C column) {
        return indexes.stream().anyMatch(index -> index.columns().get(0).equals(column.name()));
    }

    /** The unique indexes that have exactly these columns. */
    public List<Index> uniqueOn(List<C> key) {
        Set<String> names = key.stream().map(Column::name).collect(Collectors.toSet());
        return indexes.stream()
                .filter(index -> index.unique() && Set.copyOf(index.columns()).equals(names))
                .toList();
    }

    public static <C extends Column> C named(List<C> columns, String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }
}
