package io.klaimflow.console.view;

import io.klaimflow.runtime.activity.Meters;
import io.klaimflow.runtime.model.Count;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The last quarter of an hour of each program, as far as anybody has asked the console in that time. */
final class RecentSamples {
    private static final long KEPT_MILLIS = 15 * 60_000;

    /** Runs write their totals once a second, so closer samples would make a rate jump. */
    private static final long APART_MILLIS = 3000;

    private final Map<String, Deque<Overview.Sample>> byProgram = new HashMap<>();

    synchronized void note(Overview overview) {
        long now = overview.atMillis();
        byProgram
                .values()
                .forEach(samples ->
                        samples.removeIf(sample -> sample.atMillis() < now - KEPT_MILLIS || sample.atMillis() > now));
        byProgram.values().removeIf(Deque::isEmpty);
        // With a store missing, the sums would seem to fall.
        for (Overview.Program program :
                overview.problems().isEmpty() ? overview.programs() : List.<Overview.Program>of()) {
            Deque<Overview.Sample> samples = byProgram.computeIfAbsent(program.name(), unseen -> new ArrayDeque<>());
            List<Overview.Stage> sources =
                    program.flows().stream().map(flow -> flow.stages().get(0)).toList();
            if (samples.isEmpty() || now - samples.getLast().atMillis() >= APART_MILLIS) {
                samples.add(new Overview.Sample(
                        now,
                        sources.stream()
                                .mapToLong(stage -> stage.total(Meters.TUPLES))
                                .sum(),
                        sources.stream()
                                .map(Overview.Stage::backlog)
                                .filter(Objects::nonNull)
                                .mapToLong(Count::value)
                                .sum()));
            }
        }
    }

    synchronized List<Overview.Sample> of(String program) {
        return List.copyOf(byProgram.getOrDefault(program, new ArrayDeque<>()));
    }
}
