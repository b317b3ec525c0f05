package io.klaimflow.cli.output;

import io.klaimflow.runtime.plan.Flow;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.plan.Stage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** The ways to show a plan. */
public enum PlanFormat {
    TEXT,
    DOT,
    MERMAID;

    /** @param storm whether to call stages what Storm calls them */
    public String render(Plan plan, boolean storm) {
        List<String> lines =
                switch (this) {
                    case TEXT -> text(plan, storm);
                    case DOT -> dot(plan, storm);
                    case MERMAID -> mermaid(plan, storm);
                };
        return lines.stream().map(line -> Printable.line(line) + "\n").collect(Collectors.joining());
    }

    private static List<String> text(Plan plan, boolean storm) {
        List<String> lines = new ArrayList<>();
        lines.add("program " + plan.program() + ", " + Humanize.count(plan.lanes(), "lane"));
        plan.sites().forEach((name, site) -> {
            String localities = plan.placement().entrySet().stream()
                    .filter(placed -> placed.getValue().equals(name))
                    .map(Map.Entry::getKey)
                    .collect(Collectors.joining(", "));
            lines.add("site " + name + ": " + site.address() + (localities.isEmpty() ? "" : " (" + localities + ")"));
        });
        plan.laneNotes().forEach(note -> lines.add("note: " + note));
        for (Flow flow : plan.flows()) {
            lines.add("");
            lines.add(title(flow));
            for (Stage stage : flow.stages()) {
                List<String> label = label(flow, stage, storm);
                lines.add("  " + label.get(0));
                label.stream().skip(1).forEach(action -> lines.add("    " + action));
            }
            if (flow.circular()) {
                lines.add("  what is unfinished then goes round again, before the next batch");
            }
        }
        return lines;
    }

    private static List<String> dot(Plan plan, boolean storm) {
        List<String> lines = new ArrayList<>();
        lines.add("digraph \"" + dotEscape(plan.program()) + "\" {");
        lines.add("  rankdir=LR;");
        lines.add("  node [shape=box];");
        for (Flow flow : plan.flows()) {
            lines.add("  subgraph \"cluster_" + dotEscape(flow.id()) + "\" {");
            lines.add("    label=\"" + dotEscape(title(flow)) + "\";");
            for (Stage stage : flow.stages()) {
                String label = label(flow, stage, storm).stream()
                        .map(line -> dotEscape(line) + "\\l")
                        .collect(Collectors.joining());
                lines.add("    " + node(stage) + " [label=\"" + label + "\"];");
            }
            if (flow.stages().size() > 1) {
                lines.add("    " + chain(flow, " -> ") + ";");
            }
            lines.add("  }");
        }
        lines.add("}");
        return lines;
    }

    private static List<String> mermaid(Plan plan, boolean storm) {
        List<String> lines = new ArrayList<>(List.of("flowchart LR"));
        for (Flow flow : plan.flows()) {
            lines.add("  subgraph flow_" + node(flow.source()) + " [\"" + mermaidEscape(title(flow)) + "\"]");
            for (Stage stage : flow.stages()) {
                String label = label(flow, stage, storm).stream()
                        .map(PlanFormat::mermaidEscape)
                        .collect(Collectors.joining("<br/>"));
                lines.add("    " + node(stage) + "[\"" + label + "\"]");
            }
            if (flow.stages().size() > 1) {
                lines.add("    " + chain(flow, " --> "));
            }
            lines.add("  end");
        }
        return lines;
    }

    private static String title(Flow flow) {
        return "flow " + flow.id() + ": "
                + switch (flow.kind()) {
                    case TRIGGER, FEED -> "the triggers on " + flow.locality();
                    case CALLS -> "the calls of " + flow.locality();
                    case RESUME ->
                        "instances that start or resume at " + flow.source().site();
                };
    }

    /** The stage's heading, and then its actions. */
    private static List<String> label(Flow flow, Stage stage, boolean storm) {
        String stormRole = stage.equals(flow.source()) ? "spout" : "bolt";
        List<String> label = new ArrayList<>();
        label.add((storm ? stormRole : "stage") + " " + stage.id() + " at " + stage.site() + ", "
                + stage.guarantee().spelling());
        stage.actions().forEach(action -> label.add(action.sourceLine() + ": " + action.source()));
        if (stage.general() && stage.topic() != null) {
            label.add("any other out to " + stage.topic());
        } else if (stage.general()) {
            label.add(stage.actions().isEmpty() ? "any action at this site" : "and any other action at this site");
        }
        return label;
    }

    private static String node(Stage stage) {
        return "s_" + stage.id();
    }

    private static String chain(Flow flow, String arrow) {
        return flow.stages().stream().map(PlanFormat::node).collect(Collectors.joining(arrow));
    }

    private static String dotEscape(String text) {
        return Printable.line(text).replace("\\", "\\\\").replace("\"", "\\\"").replace("&", "&amp;");
    }

    /** All but plainly harmless characters become entities, since a label may be read as HTML and as Markdown. */
    private static String mermaidEscape(String text) {
        return Printable.line(text)
                .codePoints()
                .mapToObj(c -> Character.isLetterOrDigit(c) || " ,.:()@!=+-/".indexOf(c) >= 0
                        ? Character.toString(c)
                        : "#" + c + ";")
                .collect(Collectors.joining());
    }
}
