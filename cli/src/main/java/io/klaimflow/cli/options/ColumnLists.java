package io.klaimflow.cli.options;

import io.klaimflow.runtime.error.Refusal;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The values of {@code --columns}.
 *
 * @param plain is empty if each list names its space
 */
public record ColumnLists(List<String> plain, Map<String, List<String>> bySpace) {
    /** @param spaces those that are loaded; before any other name, an equals sign is part of a column's name */
    public static ColumnLists parse(List<String> given, Collection<String> spaces) {
        List<String> plain = List.of();
        Map<String, List<String>> bySpace = new HashMap<>();
        for (String value : given) {
            int equals = value.indexOf('=');
            boolean twice;
            if (equals > 0 && spaces.contains(value.substring(0, equals))) {
                twice = bySpace.put(value.substring(0, equals), names(value.substring(equals + 1))) != null;
            } else {
                twice = !plain.isEmpty();
                plain = names(value);
            }
            if (twice) {
                throw new Refusal("--columns takes its names in one list, with commas between them");
            }
        }
        return new ColumnLists(plain, bySpace);
    }

    private static List<String> names(String list) {
        return List.of(list.split(",", -1));
    }

    public ColumnLists withoutPlain() {
        return new ColumnLists(List.of(), bySpace);
    }

    boolean isEmpty() {
        return plain.isEmpty() && bySpace.isEmpty();
    }

    /** The columns to read from the space's files; none means all. */
    List<String> of(String space) {
        return bySpace.getOrDefault(space, plain);
    }
}
