package io.klaimflow.system.reference;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Spaces and tables, as lists in the order in which they are searched. */
final class Localities {
    /** @param identity a table's key, or else a number that tells equal tuples apart */
    record Row(Object identity, List<Object> fields) {}

    private static final int OWNER = 1;
    private static final int ID = 2;

    private final Map<String, List<Row>> rows = new HashMap<>();
    private long added;

    static String name(Term place, Map<String, Object> bindings) {
        String name = Term.as(String.class, place.in(bindings));
        if (!name.startsWith("~") && !Model.SPACES.contains(name) && !Model.TABLES.contains(name)) {
            throw new Term.Wrong();
        }
        return name;
    }

    List<Row> of(String name) {
        return rows.computeIfAbsent(name, unused -> new ArrayList<>());
    }

    void put(String name, List<Object> fields) {
        if (!Model.TABLES.contains(name)) {
            of(name).add(new Row(added++, fields));
        } else if (!update(name, fields)) {
            of(name).add(new Row(key(fields), fields));
            // No template leaves the owner open, so the order among owners cannot be seen.
            of(name).sort(Comparator.comparing(row -> (Long) row.fields.get(ID)));
        }
    }

    /** Says whether there was such a row. */
    boolean update(String table, List<Object> fields) {
        Row changed = new Row(key(fields), fields);
        of(table).replaceAll(row -> row.identity.equals(changed.identity) ? changed : row);
        return of(table).contains(changed);
    }

    private static Object key(List<Object> fields) {
        return List.of(fields.get(OWNER), fields.get(ID));
    }

    Optional<Row> oldest(Node.Template template, Map<String, Object> bindings) {
        return candidates(template, bindings)
                .filter(row -> passes(row, template, bindings))
                .findFirst();
    }

    List<Row> all(Node.Template template, Map<String, Object> bindings) {
        return candidates(template, bindings)
                .filter(row -> passes(row, template, bindings))
                .toList();
    }

    /** What a loop is to visit. A condition that fails does so only when the loop has come that far. */
    List<Row> toVisit(Node.Template template, Map<String, Object> bindings) {
        return candidates(template, bindings)
                .filter(row -> {
                    try {
                        return passes(row, template, bindings);
                    } catch (Term.Wrong wrong) {
                        return true;
                    }
                })
                .toList();
    }

    /** A row that matched earlier as it is now, unless it has gone or matches no more. */
    Optional<Row> revisit(Row earlier, Node.Template template, Map<String, Object> bindings) {
        return candidates(template, bindings)
                .filter(row -> row.identity.equals(earlier.identity) && passes(row, template, bindings))
                .findFirst();
    }

    void remove(List<Row> matches, Node.Template template, Map<String, Object> bindings) {
        of(name(template.place(), bindings)).removeAll(matches);
    }

    /** The names that the template binds. */
    static Map<String, Object> bound(Row row, Node.Template template) {
        return Term.bind(
                template.formals().stream().map(Node.Formal::name).toList(),
                row.fields.subList(template.actuals().size(), row.fields.size()));
    }

    /** Gives what undoes all later changes. */
    Runnable savepoint() {
        Map<String, List<Row>> before = new HashMap<>();
        rows.forEach((name, some) -> before.put(name, new ArrayList<>(some)));
        return () -> {
            rows.clear();
            rows.putAll(before);
        };
    }

    private Stream<Row> candidates(Node.Template template, Map<String, Object> bindings) {
        List<Object> key = Term.values(template.actuals(), bindings);
        List<Node.Formal> formals = template.formals();
        return of(name(template.place(), bindings)).stream()
                .filter(row -> row.fields.size() == key.size() + formals.size()
                        && row.fields.subList(0, key.size()).equals(key)
                        && IntStream.range(0, formals.size())
                                .allMatch(i ->
                                        !formals.get(i).onlyInt() || row.fields.get(key.size() + i) instanceof Long));
    }

    private static boolean passes(Row row, Node.Template template, Map<String, Object> bindings) {
        Map<String, Object> seen = new HashMap<>(bindings);
        seen.putAll(bound(row, template));
        return template.where().map(condition -> condition.holds(seen)).orElse(true);
    }
}
