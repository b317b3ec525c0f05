package io.klaimflow.benchmark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The measurements on one database, and their report in Markdown. */
final class Results {
    private final Map<String, List<Map<Quantity, Double>>> samples = new HashMap<>();
    private final Set<String> failed = new HashSet<>();

    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    void add(Trial trial, Map<Quantity, Double> sample) {
        samples.computeIfAbsent(trial.name(), name -> new ArrayList<>()).add(sample);
    }

    /** One wrong result voids all the figures of its trial. */
    void fail(Trial trial) {
        failed.add(trial.name());
        samples.remove(trial.name());
    }

    boolean hasFailed(Trial trial) {
        return failed.contains(trial.name());
    }

    String markdown(List<Trial> trials, List<Ratio> ratios) {
        StringBuilder text = new StringBuilder(head(Stream.concat(
                        Stream.of("Trial"), Arrays.stream(Quantity.values()).map(quantity -> quantity.heading))
                .toList()));
        for (Trial trial : trials) {
            List<String> cells = new ArrayList<>(List.of(trial.name()));
            for (Quantity quantity : Quantity.values()) {
                cells.add(
                        hasFailed(trial)
                                ? "failed"
                                : medianOf(trial, quantity).map(quantity::show).orElse(""));
            }
            text.append(row(cells));
        }
        if (!ratios.isEmpty()) {
            text.append('\n')
                    .append(head(
                            List.of("Trial", "Against", "Ratio of", Quantity.WHOLE.heading, Quantity.STARTED.heading)));
        }
        for (Ratio ratio : ratios) {
            text.append(row(List.of(
                    ratio.trial().name(),
                    ratio.baseline().name(),
                    ratio.kind().name().toLowerCase(Locale.ROOT),
                    show(ratio, Quantity.WHOLE),
                    show(ratio, Quantity.STARTED))));
        }
        return text.toString();
    }

    private String show(Ratio ratio, Quantity time) {
        return medianOf(ratio.trial(), time)
                .flatMap(seconds -> medianOf(ratio.baseline(), time).map(baseline -> ratio.of(seconds, baseline)))
                .map(value -> String.format(Locale.ROOT, "%.2f×", value))
                .orElse("");
    }

    /** Nothing unless every repeat has the figure. */
    private Optional<Double> medianOf(Trial trial, Quantity quantity) {
        List<Map<Quantity, Double>> repeats = samples.getOrDefault(trial.name(), List.of());
        return repeats.isEmpty() || !repeats.stream().allMatch(sample -> sample.containsKey(quantity))
                ? Optional.empty()
                : Optional.of(median(
                        repeats.stream().map(sample -> sample.get(quantity)).toList()));
    }

    private static String head(List<String> headings) {
        return row(headings) + row(Collections.nCopies(headings.size(), "---"));
    }

    private static String row(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}
