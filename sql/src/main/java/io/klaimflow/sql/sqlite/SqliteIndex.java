package io.klaimflow.sql.sqlite;

import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.sql.dialect.Identifiers;
import io.klaimflow.sql.dialect.Session;
import io.klaimflow.sql.dialect.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An index on a space, for one shape of template.
 *
 * @param kind indexes of one kind are counted together
 * @param columns the expressions before {@code id}
 * @param predicate true of the rows that it holds
 * @param condition what a query asks of the columns, given the SQL expression for a seek's key
 */
record SqliteIndex(
        Space space,
        String kind,
        String detail,
        List<String> columns,
        String predicate,
        UnaryOperator<String> condition) {
    private static final int KEY_FIELDS = 4;
    private static final int TYPED_FIELDS = 32;
    private static final int KEY_LEAVES = 6;

    /** Every insert evaluates the predicate of every index. */
    private static final int MOST_OF_A_KIND = 8;

    private static final String ARITY = "json_array_length(tuple)";

    /** It holds only the shape's rows, by their first actual fields. */
    static SqliteIndex own(Space space, Shape shape) {
        List<Integer> actuals = shape.actuals();
        List<Integer> fields = actuals.subList(0, Math.min(KEY_FIELDS, actuals.size()));
        return new SqliteIndex(
                space, "index", shape.code(), keys(fields).toList(), fits(shape), sameFields(actuals, fields));
    }

    /** It serves all shapes that have the same first and last actual field, whatever their arity and types. */
    static SqliteIndex common(Space space, Shape shape) {
        List<Integer> actuals = shape.actuals();
        List<Integer> ends = actuals.isEmpty()
                ? actuals
                : Stream.of(actuals.get(0), actuals.get(actuals.size() - 1))
                        .distinct()
                        .toList();
        List<String> columns = Stream.concat(Stream.of(ARITY), keys(ends)).toList();
        String predicate = ARITY + " > " + (ends.isEmpty() ? 0 : ends.get(ends.size() - 1));
        return new SqliteIndex(space, "common", ends.toString(), columns, predicate, sameFields(actuals, ends));
    }

    private static Stream<String> keys(List<Integer> fields) {
        return fields.stream().map(field -> SqliteJsonPath.field("tuple", field).key());
    }

    private static UnaryOperator<String> sameFields(List<Integer> actuals, List<Integer> fields) {
        return key -> Sql.join(
                fields,
                "",
                field -> " AND " + SqliteJsonPath.field("tuple", field).key() + " = "
                        + SqliteJsonPath.field(key, actuals.indexOf(field)).key());
    }

    /**
     * An index for keys that are lists or objects. An index expression cannot iterate, so this one names the members that
     * the key has. Rows that SQLite might read differently from the language, because of escaped or repeated names, are
     * indexed under 0, which every query also looks up.
     *
     * @param leaves see {@link #leaves}
     */
    static SqliteIndex byMembers(Space space, Shape shape, List<List<String>> leaves) {
        List<Integer> actuals = shape.actuals();
        List<String> odd = new ArrayList<>(List.of("tuple GLOB '*\\u00[3-7]*'"));
        List<String> stored = new ArrayList<>();
        List<String> sought = new ArrayList<>();
        for (List<String> leaf : leaves) {
            int actual = Integer.parseInt(leaf.get(0));
            String path = "$[" + actuals.get(actual) + "]";
            for (String selector : leaf.subList(1, leaf.size())) {
                path += selector;
                if (selector.startsWith(".")) {
                    odd.add("json_type(json_remove(tuple, '%1$s'), '%1$s') IS NOT NULL".formatted(path));
                }
            }
            stored.add(path);
            sought.add("$[" + actual + "]" + String.join("", leaf.subList(1, leaf.size())));
        }
        String column =
                "CASE WHEN " + String.join(" OR ", odd.stream().distinct().toList()) + " THEN 0 ELSE "
                        + joined("tuple", stored) + " END";
        UnaryOperator<String> condition = key -> " AND " + column + " IN (0, " + joined(key, sought) + ")";
        return new SqliteIndex(space, "members", shape.code() + leaves, List.of(column), fits(shape), condition);
    }

    private static String joined(String json, List<String> paths) {
        return "'' || " + Sql.join(paths, " || ' ' || ", path -> new SqliteJsonPath(json, path).key());
    }

    /**
     * The paths to a key's first scalars: each is the number of an actual field, and then selectors such as {@code .id} and
     * {@code [1]}. There are none if the shape's own index tells such keys apart.
     */
    static List<List<String>> leaves(List<Value> key) {
        List<List<String>> leaves = new ArrayList<>();
        if (key.stream().anyMatch(field -> field.parts() > 2)) {
            for (int i = 0; i < key.size(); i++) {
                addLeaves(key.get(i), List.of(Integer.toString(i)), leaves);
            }
        }
        return leaves;
    }

    private static void addLeaves(Value value, List<String> way, List<List<String>> leaves) {
        BiConsumer<String, Value> descend = (selector, inner) -> addLeaves(
                inner, Stream.concat(way.stream(), Stream.of(selector)).toList(), leaves);
        if (leaves.size() == KEY_LEAVES || way.size() > KEY_LEAVES) {
            return;
        } else if (value instanceof Value.Seq list) {
            IntStream.range(0, Math.min(KEY_LEAVES, list.items().size()))
                    .forEach(i -> descend.accept("[" + i + "]", list.items().get(i)));
        } else if (value instanceof Value.Obj object) {
            // Only such a name can stand in SQL as it is, and has no escapes but those that count as odd.
            object.fields().entrySet().stream()
                    .filter(member -> member.getKey().matches("[A-Za-z0-9_]{1,64}"))
                    .limit(KEY_LEAVES)
                    .forEach(member -> descend.accept("." + member.getKey(), member.getValue()));
        } else {
            leaves.add(way);
        }
    }

    /** True of every row of the shape's arity and types, and of few others. */
    static String fits(Shape shape) {
        Stream<String> types = IntStream.range(0, shape.rules().size())
                .mapToObj(i ->
                        SqliteJsonPath.field("tuple", i).admits(shape.rules().get(i)))
                .filter(Objects::nonNull)
                .limit(TYPED_FIELDS);
        return Stream.concat(Stream.of(ARITY + " = " + shape.rules().size()), types)
                .collect(Collectors.joining(" AND "));
    }

    /** Their names cannot be derived from the shape. One of a like shape may be among them, and is made again when it is needed. */
    static List<String> memberIndexes(Session session, Space space, Shape shape) {
        String ending = " WHERE " + fits(shape);
        String sql =
                "SELECT name FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND name GLOB 'klaim_members_*' AND substr(sql, ?) = ?";
        return session.strings(sql, Identifiers.table(space), -ending.length(), ending);
    }

    String name() {
        return Identifiers.part(kind, space, detail);
    }

    boolean exists(Session session) {
        return session.hasRows("SELECT 1 FROM sqlite_master WHERE name = ?", name());
    }

    boolean isAffordable(Session session) {
        String sql = "SELECT count(*) FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND name GLOB ?";
        return session.singleLong(sql, Identifiers.table(space), "klaim_" + kind + "_*") < MOST_OF_A_KIND;
    }

    String create() {
        return "CREATE INDEX " + name() + " ON " + Identifiers.quotedTable(space) + " ("
                + Sql.join(columns, "", column -> column + ", ") + "id) WHERE "
                + predicate;
    }
}
