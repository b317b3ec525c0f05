package io.klaimflow.runtime.plan;

import io.klaimflow.lang.value.Hashes;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.model.Guarantee;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A plan as it is stored: JSON Lines, each row an array that begins with what it describes. A stage belongs to the flow above
 * it, and an action to the stage above it. Stages are spelled out, so that a plan outlives changes to the planner.
 */
public final class PlanJson {
    private PlanJson() {}

    /** The same for plans that differ only in how their stores' addresses are spelled. */
    public static String id(Plan plan) {
        return Hashes.hex(write(plan, false), 16);
    }

    public static String write(Plan plan) {
        return write(plan, true);
    }

    private static String write(Plan plan, boolean addresses) {
        StringBuilder out = new StringBuilder();
        row(out, "plan", str(plan.program()), Value.Num.of(plan.lanes()));
        plan.texts().forEach(text -> row(out, "text", str(text)));
        plan.sites()
                .forEach((name, site) ->
                        row(out, "site", str(name), str(addresses ? site.address() : ""), str(site.store())));
        plan.placement().forEach((locality, site) -> row(out, "locality", str(locality), str(site)));
        plan.tables().forEach((locality, table) -> row(out, "table", str(locality), str(table)));
        for (Flow flow : plan.flows()) {
            row(
                    out,
                    "flow",
                    str(flow.id()),
                    str(flow.kind().name()),
                    strOrNull(flow.locality()),
                    Value.Num.of(flow.lanes()),
                    Value.Bool.of(flow.circular()));
            for (Stage stage : flow.stages()) {
                row(
                        out,
                        "stage",
                        str(stage.id()),
                        str(stage.site()),
                        str(stage.guarantee().name()),
                        Value.Bool.of(stage.general()),
                        strOrNull(stage.topic()));
                for (Stage.Action action : stage.actions()) {
                    row(out, "action", fields(action));
                }
            }
        }
        return out.toString();
    }

    /** Only an imported action has a file, so the plans of other programs keep their ids. */
    private static Value[] fields(Stage.Action action) {
        Stream<Value> always =
                Stream.of(Value.Num.of(action.position()), Value.Num.of(action.line()), str(action.source()));
        return Stream.concat(always, Stream.ofNullable(action.file()).map(PlanJson::str))
                .toArray(Value[]::new);
    }

    public static Plan read(String json) {
        List<Row> rows = new ArrayList<>();
        Json.parseRows(json.getBytes(StandardCharsets.UTF_8), fields -> rows.add(new Row(fields)));
        Row head = rows.get(0);
        Plan plan = new Plan(
                head.text(1),
                new ArrayList<>(),
                new TreeMap<>(),
                new TreeMap<>(),
                new TreeMap<>(),
                head.number(2),
                new ArrayList<>());
        for (Row row : rows.subList(1, rows.size())) {
            switch (row.text(0)) {
                case "text" -> plan.texts().add(row.text(1));
                case "site" -> plan.sites().put(row.text(1), new Plan.Site(row.text(2), row.text(3)));
                case "locality" -> plan.placement().put(row.text(1), row.text(2));
                case "table" -> plan.tables().put(row.text(1), row.text(2));
                case "flow" -> plan.flows().add(flow(row, plan.lanes()));
                case "stage" ->
                    last(plan.flows())
                            .stages()
                            .add(new Stage(
                                    row.text(1),
                                    row.text(2),
                                    Guarantee.valueOf(row.text(3)),
                                    new ArrayList<>(),
                                    row.flag(4),
                                    row.textOrNull(5)));
                case "action" ->
                    last(last(plan.flows()).stages())
                            .actions()
                            .add(new Stage.Action(
                                    row.number(1),
                                    row.fields().size() > 4 ? row.text(4) : null,
                                    row.number(2),
                                    row.text(3)));
                default ->
                    throw new IllegalArgumentException("a stored plan has a row of the unknown kind " + row.text(0));
            }
        }
        return plan;
    }

    /** A plan of format 1 has no circular flow, and leaves each flow's lanes to its kind. */
    private static Flow flow(Row row, int planLanes) {
        Flow.Kind kind = Flow.Kind.valueOf(row.text(2));
        boolean spelledOut = row.fields().size() > 4;
        int lanes = spelledOut ? row.number(4) : kind == Flow.Kind.FEED || kind == Flow.Kind.CALLS ? 1 : planLanes;
        return new Flow(row.text(1), kind, row.textOrNull(3), new ArrayList<>(), lanes, spelledOut && row.flag(5));
    }

    private record Row(List<Value> fields) {
        String text(int index) {
            return ((Value.Str) fields.get(index)).value();
        }

        @Nullable
        String textOrNull(int index) {
            return fields.get(index) instanceof Value.Str text ? text.value() : null;
        }

        int number(int index) {
            return ((Value.Num) fields.get(index)).value().intValueExact();
        }

        boolean flag(int index) {
            return ((Value.Bool) fields.get(index)).value();
        }
    }

    private static void row(StringBuilder out, String kind, Value... fields) {
        Json.appendTuple(
                out, Stream.concat(Stream.of(str(kind)), Arrays.stream(fields)).toList());
        out.append('\n');
    }

    private static Value str(String text) {
        return new Value.Str(text);
    }

    private static Value strOrNull(@Nullable String text) {
        return text == null ? Value.NULL : str(text);
    }

    private static <T> T last(List<T> list) {
        return list.get(list.size() - 1);
    }
}
