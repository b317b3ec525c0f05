package io.klaimflow.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The measurements. Each also goes to a file at once, so that a run that is cut short can be resumed. */
final class Results {
    private final Path file;
    private final Map<String, List<Map<Quantity, Double>>> samples = new HashMap<>();
    private final Set<String> failed = new HashSet<>();

    private Results(Path file) {
        this.file = file;
    }

    static Results start(Path file) throws IOException {
        return new Results(Files.writeString(file, ""));
    }

    /** A line is a trial's label, and then its quantities, each with its value, separated by tabs. Or it is the label alone, for a failure. */
    static Results resume(Path file) throws IOException {
        if (!Files.exists(file)) {
            return start(file);
        }
        Results results = new Results(file);
        for (String line : Files.readAllLines(file)) {
            String[] cells = line.split("\t", -1);
            Map<Quantity, Double> sample = new EnumMap<>(Quantity.class);
            try {
                for (int i = 1; i < cells.length; i += 2) {
                    sample.put(Quantity.valueOf(cells[i]), Double.valueOf(cells[i + 1]));
                }
            } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
                throw new TrialFailure(file + " holds a line that is no result: " + line);
            }
            results.keep(cells[0], sample);
        }
        return results;
    }

    static double median(List<Double> values) {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    void add(Trial trial, Map<Quantity, Double> sample) throws IOException {
        StringBuilder line = new StringBuilder(trial.label());
        sample.forEach((quantity, value) ->
                line.append('\t').append(quantity).append('\t').append(value));
        Files.writeString(file, line.append('\n'), StandardOpenOption.APPEND, StandardOpenOption.DSYNC);
        keep(trial.label(), sample);
    }

    /** One wrong result voids all the figures of its trial. */
    void fail(Trial trial) throws IOException {
        add(trial, Map.of());
    }

    private void keep(String label, Map<Quantity, Double> sample) {
        if (sample.isEmpty()) {
            failed.add(label);
        } else {
            samples.computeIfAbsent(label, unused -> new ArrayList<>()).add(sample);
        }
    }

    boolean hasFailed(Trial trial) {
        return failed.contains(trial.label());
    }

    int repeatsOf(Trial trial) {
        return samplesOf(trial).size();
    }

    Optional<Double> medianOf(Trial trial, Quantity quantity) {
        List<Double> values = samplesOf(trial).stream()
                .flatMap(sample -> Stream.ofNullable(sample.get(quantity)))
                .toList();
        return values.isEmpty() ? Optional.empty() : Optional.of(median(values));
    }

    private List<Map<Quantity, Double>> samplesOf(Trial trial) {
        return hasFailed(trial) ? List.of() : samples.getOrDefault(trial.label(), List.of());
    }
}
