package io.klaimflow.system.reference;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Json;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What is left when nothing can move, as a multiset of facts: a tuple in a declared space or a table, a dead letter, a waiting
 * instance. An instance is told by its line and its {@link Generator#REGISTERS}.
 */
public record Outcome(List<String> facts) {
    public Outcome {
        // Fresh spaces have random names.
        facts = facts.stream()
                .map(fact -> fact.replaceAll("\"~[^\"]*\"", "\"~\""))
                .sorted()
                .toList();
    }

    /** Asks the product. */
    public static Outcome in(Workspace work, Map<String, Database> databases) throws SQLException {
        List<String> facts = new ArrayList<>();
        for (String space : Model.SPACES) {
            work.get(space).forEach(tuple -> facts.add(tuple(space, Json.canonical(Json.parse(tuple)))));
        }
        for (String table : Model.TABLES) {
            for (String row :
                    databases.get(table).column("SELECT tag || ' ' || owner || ' ' || id || ' ' || n FROM " + table)) {
                String[] fields = row.split(" ", -1);
                facts.add(tuple(
                        table, json(List.of(fields[0], fields[1], Long.valueOf(fields[2]), Long.valueOf(fields[3])))));
            }
        }
        work.klaim("dead list --json").succeeds().json().forEach(dead -> facts.add(instance("dead", dead)));
        work.klaim("waiting --json").succeeds().json().forEach(waiter -> facts.add(instance("waits", waiter)));
        return new Outcome(facts);
    }

    /** The facts that the other lacks, or has fewer times. */
    public List<String> minus(Outcome other) {
        List<String> rest = new ArrayList<>(facts);
        other.facts.forEach(rest::remove);
        return rest;
    }

    static String tuple(String space, String json) {
        return space + " holds " + json;
    }

    static String instance(String state, int line, Function<String, String> jsonByName) {
        return state + " at line " + line + " with "
                + Generator.REGISTERS.stream()
                        .map(name -> name + "=" + jsonByName.apply(name))
                        .collect(Collectors.joining(" "));
    }

    private static String instance(String state, JsonNode listed) {
        return instance(
                state,
                listed.path("line").asInt(),
                name -> Json.canonical(listed.path("bindings").path(name)));
    }

    /** A value of the interpreter's. In its strings only quotes need an escape. */
    static String json(Object value) {
        if (value instanceof List<?> items) {
            return items.stream().map(Outcome::json).collect(Collectors.joining(",", "[", "]"));
        }
        return value instanceof String text ? "\"" + text.replace("\"", "\\\"") + "\"" : value.toString();
    }
}
