package io.klaimflow.sql.dialect;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Helpers for building statements and their parameters. */
public final class Sql {
    private Sql() {}

    public static <T> String join(List<T> items, String separator, Function<T, String> sql) {
        return items.stream().map(sql).collect(Collectors.joining(separator));
    }

    public static String insertion(String table, List<String> columns, int rows) {
        String row = "(?" + ", ?".repeat(columns.size() - 1) + ")";
        return "INSERT INTO " + table + " (" + String.join(", ", columns) + ") VALUES " + row
                + (", " + row).repeat(rows - 1);
    }

    public static @Nullable Object[] append(@Nullable Object[] parameters, @Nullable Object... more) {
        @Nullable Object[] all = Arrays.copyOf(parameters, parameters.length + more.length);
        System.arraycopy(more, 0, all, parameters.length, more.length);
        return all;
    }
}
