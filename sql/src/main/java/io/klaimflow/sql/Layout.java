package io.klaimflow.sql;

import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A table of the user's, as the database describes it.
 *
 * @param name without schema or quotes
 * @param sql the whole name, quoted
 * @param order what tells rows apart and orders them: the primary key, or else where they are stored
 * @param indexes those that cover all rows. An expression among their columns is the empty string.
 */
record Layout<C extends Layout.Column>(
        String name, String sql, List<C> columns, List<C> order, boolean hasPrimaryKey, List<Index> indexes) {
    interface Column {
        String name();

        /** Whether the database always works out the value, so that none can be written. */
        boolean computed();

        /** Whether the database numbers the rows here. */
        boolean numbered();

        /** See {@link UserRows#keepsExactly}. It is not asked of a value that the database would replace by its own. */
        boolean keepsExactly(Value value);

        default String sql() {
            return Names.quote(name());
        }
    }

    record Index(List<String> columns, boolean unique, boolean deferrable) {}

    List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** Captures between spaces could feed each other for ever. */
    void checkCapturable(Session session) {
        if (name.toLowerCase(Locale.ROOT).startsWith("space_") && columnNames().contains("tuple")) {
            throw session.refusal(
                    name + " is a space's table and cannot be captured; a program can take its tuples as they are");
        }
    }

    boolean leadsAnIndex(C column) {
        return indexes.stream().anyMatch(index -> index.columns().get(0).equals(column.name()));
    }

    /** The unique indexes that have exactly these columns. */
    List<Index> uniqueOn(List<C> key) {
        Set<String> names = key.stream().map(Column::name).collect(Collectors.toSet());
        return indexes.stream()
                .filter(index -> index.unique() && Set.copyOf(index.columns()).equals(names))
                .toList();
    }

    static <C extends Column> C named(List<C> columns, String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    static <T> String joined(List<T> items, String separator, Function<T, String> sql) {
        return items.stream().map(sql).collect(Collectors.joining(separator));
    }
}
