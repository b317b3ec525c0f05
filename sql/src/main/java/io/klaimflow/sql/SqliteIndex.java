package io.klaimflow.sql;

import io.klaimflow.lang.value.FieldRule;
import io.klaimflow.lang.value.Shape;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Space;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An index on a space, for one shape of template.
 *
 * @param kind indexes of one kind are counted together
 * @param columns the expressions before {@code id}
 * @param predicate true of the rows that it holds
 * @param condition what a query asks of the columns, for a seek's key in {@code ?1}
 */
record SqliteIndex(Space space, String kind, String detail, List<String> columns, String predicate, String condition) {
    private static final int KEY_FIELDS = 4;
    private static final int TYPED_FIELDS = 32;
    private static final int KEY_LEAVES = 6;

    /** Every insert evaluates the predicate of every index. */
    private static final int MOST_OF_A_KIND = 8;

    private static final String ARITY = "json_array_length(tuple)";

    /** It holds only the shape's rows, by their first actual fields. */
    static SqliteIndex own(Space space, Shape shape) {
        List<Integer> actuals = actuals(shape);
        return byFields(
                space,
                "index",
                shape.code(),
                shape,
                actuals.subList(0, Math.min(KEY_FIELDS, actuals.size())),
                List.of(),
                fits(shape));
    }

    /** It serves all shapes that have the same first and last actual field, whatever their arity and types. */
    static SqliteIndex common(Space space, Shape shape) {
        List<Integer> actuals = actuals(shape);
        List<Integer> ends = actuals.isEmpty()
                ? actuals
                : Stream.of(actuals.get(0), actuals.get(actuals.size() - 1))
                        .distinct()
                        .toList();
        return byFields(
                space,
                "common",
                ends.toString(),
                shape,
                ends,
                List.of(ARITY),
                ARITY + " > " + (ends.isEmpty() ? 0 : ends.get(ends.size() - 1)));
    }

    private static SqliteIndex byFields(
            Space space,
            String kind,
            String detail,
            Shape shape,
            List<Integer> fields,
            List<String> before,
            String predicate) {
        List<String> columns = new ArrayList<>(before);
        fields.forEach(field -> columns.add(SqliteKeys.field("tuple", field).key()));
        return new SqliteIndex(space, kind, detail, columns, predicate, sameFields(shape, fields));
    }

    private static String sameFields(Shape shape, List<Integer> fields) {
        List<Integer> actuals = actuals(shape);
        return fields.stream()
                .map(field -> " AND " + SqliteKeys.field("tuple", field).key() + " = "
                        + SqliteKeys.field("?1", actuals.indexOf(field)).key())
                .collect(Collectors.joining());
    }

    /**
     * No expression can walk through a list or an object, so this one names the members that a key has. A row whose members
     * SQLite might find otherwise than the language does goes under one value that every query asks for too.
     *
     * @param leaves see {@link #leaves}
     */
    static SqliteIndex byMembers(Space space, Shape shape, List<List<String>> leaves) {
        List<Integer> actuals = actuals(shape);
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
            stored.add(new SqliteKeys("tuple", path).key());
            sought.add(new SqliteKeys("?1", "$[" + actual + "]" + String.join("", leaf.subList(1, leaf.size()))).key());
        }
        String column = "CASE WHEN "
                + String.join(" OR ", odd.stream().distinct().toList()) + " THEN 0 ELSE " + joined(stored) + " END";
        return new SqliteIndex(
                space,
                "members",
                shape.code() + leaves,
                List.of(column),
                fits(shape),
                " AND " + column + " IN (0, " + joined(sought) + ")");
    }

    private static String joined(List<String> keys) {
        return "'' || " + String.join(" || ' ' || ", keys);
    }

    /**
     * The ways to a key's first scalars: each is the number of an actual field, and then selectors such as {@code .id} and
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

    private static List<Integer> actuals(Shape shape) {
        return IntStream.range(0, shape.rules().size())
                .filter(i -> shape.rules().get(i) == FieldRule.ACTUAL)
                .boxed()
                .toList();
    }

    /** True of every row of the shape's arity and types, and of few others. */
    static String fits(Shape shape) {
        Stream<String> types = IntStream.range(0, shape.rules().size())
                .mapToObj(i -> SqliteKeys.field("tuple", i).admits(shape.rules().get(i)))
                .filter(Objects::nonNull)
                .limit(TYPED_FIELDS);
        return Stream.concat(Stream.of(ARITY + " = " + shape.rules().size()), types)
                .collect(Collectors.joining(" AND "));
    }

    String name() {
        return Names.part(kind, space, detail);
    }

    boolean exists(Session session) {
        return session.firstLong("SELECT 1 FROM sqlite_master WHERE name = ?", name())
                .isPresent();
    }

    boolean isAffordable(Session session) {
        return session.firstLong(
                                "SELECT count(*) FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE AND name GLOB ?",
                                Names.table(space),
                                "klaim_" + kind + "_*")
                        .orElseThrow()
                < MOST_OF_A_KIND;
    }

    String create() {
        return "CREATE INDEX " + name() + " ON " + Names.quotedTable(space) + " ("
                + columns.stream().map(column -> column + ", ").collect(Collectors.joining()) + "id) WHERE "
                + predicate;
    }
}
