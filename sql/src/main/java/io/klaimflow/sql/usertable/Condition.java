package io.klaimflow.sql.usertable;

import io.klaimflow.sql.dialect.Sql;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A condition in SQL, with the values of its parameters. */
public record Condition(String sql, List<@Nullable Object> parameters) {
    public static Condition of(String sql, @Nullable Object... parameters) {
        return new Condition(sql, Arrays.asList(parameters));
    }

    public static Condition all(List<Condition> conditions) {
        return conditions.isEmpty() ? of("1 = 1") : join(conditions, " AND ").within("(", ")");
    }

    public static Condition any(List<Condition> conditions) {
        return conditions.isEmpty() ? of("1 = 0") : join(conditions, " OR ").within("(", ")");
    }

    public static Condition join(List<Condition> parts, String separator) {
        return new Condition(
                Sql.join(parts, separator, Condition::sql),
                parts.stream().flatMap(part -> part.parameters().stream()).toList());
    }

    /** With SQL around it that has no parameters. */
    public Condition within(String before, String after) {
        return new Condition(before + sql + after, parameters);
    }
}
