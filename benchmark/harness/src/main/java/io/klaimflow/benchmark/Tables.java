package io.klaimflow.benchmark;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** The results as Markdown: each database's trials, the ratios that have no goal, and last the goals. */
record Tables(Results results, List<Trial> trials, List<Goal> goals) {
    String markdown() {
        StringBuilder text = new StringBuilder();
        for (Kind kind : Kind.values()) {
            List<String> headings = new ArrayList<>(List.of("Trial"));
            Arrays.stream(Quantity.values()).forEach(quantity -> headings.add(quantity.heading));
            text.append(section(
                    kind.title,
                    headings,
                    trials.stream()
                            .filter(trial -> trial.kind() == kind)
                            .map(this::trialRow)
                            .toList()));
        }
        List<Kind> kinds = goals.stream().map(Goal::kind).distinct().toList();
        List<String> otherHeadings = new ArrayList<>(List.of("Ratio"));
        List<String> headings = new ArrayList<>(List.of("Target", "Wanted"));
        for (Kind kind : kinds) {
            otherHeadings.add(kind.title);
            headings.addAll(List.of(kind.title, "Met"));
        }
        return text.append(section(
                        "Other ratios",
                        otherHeadings,
                        alike(false).map(alike -> otherRow(alike, kinds)).toList()))
                .append(section(
                        "Targets",
                        headings,
                        alike(true).map(alike -> goalRow(alike, kinds)).toList()))
                .toString();
    }

    private List<String> trialRow(Trial trial) {
        List<String> cells = new ArrayList<>(List.of(trial.name()));
        for (Quantity quantity : Quantity.values()) {
            cells.add(
                    results.hasFailed(trial)
                            ? "failed"
                            : results.medianOf(trial, quantity)
                                    .map(quantity::show)
                                    .orElse(""));
        }
        return cells;
    }

    /** Each list has the same goal on each kind of database that it applies to. */
    private Stream<List<Goal>> alike(boolean bounded) {
        return goals.stream()
                .filter(goal -> (goal.bound() != null) == bounded)
                .collect(groupingBy(Goal::name, LinkedHashMap::new, toList()))
                .values()
                .stream();
    }

    private List<String> otherRow(List<Goal> alike, List<Kind> kinds) {
        List<String> cells = new ArrayList<>(List.of(alike.get(0).name()));
        kinds.forEach(kind -> cells.add(on(kind, alike).map(this::measure).orElse("")));
        return cells;
    }

    private List<String> goalRow(List<Goal> alike, List<Kind> kinds) {
        String wanted = alike.stream()
                .map(goal -> Objects.requireNonNull(goal.bound()).show(goal.unit()))
                .distinct()
                .collect(joining(", and "));
        List<String> cells = new ArrayList<>(List.of(alike.get(0).name(), wanted));
        for (Kind kind : kinds) {
            cells.add(on(kind, alike).map(this::measure).orElse(""));
            cells.add(on(kind, alike).map(this::verdict).orElse(""));
        }
        return cells;
    }

    private static Optional<Goal> on(Kind kind, List<Goal> alike) {
        return alike.stream().filter(goal -> goal.kind() == kind).findFirst();
    }

    private String measure(Goal goal) {
        return goal.in(results)
                .map(value -> String.format(Locale.ROOT, value < 100 ? "%.2f" : "%,.0f", value) + goal.unit())
                .orElse(hasFailed(goal) ? "failed" : "not run");
    }

    private String verdict(Goal goal) {
        return goal.in(results)
                .map(value -> Objects.requireNonNull(goal.bound()).isMetBy(value) ? "yes" : "**no**")
                .orElse(hasFailed(goal) ? "**no**" : "");
    }

    private boolean hasFailed(Goal goal) {
        return goal.trials().anyMatch(results::hasFailed);
    }

    private static String section(String title, List<String> headings, List<List<String>> rows) {
        return rows.isEmpty()
                ? ""
                : "\n### " + title + "\n\n" + row(headings) + row(Collections.nCopies(headings.size(), "---"))
                        + rows.stream().map(Tables::row).collect(joining());
    }

    private static String row(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
