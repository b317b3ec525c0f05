package io.klaimflow.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SimulationTest {
    private static final int FAILURES_SHOWN = 10;
    private static final boolean SLOW = Boolean.getBoolean("slow");

    /** {@code -Dsimulation.seeds} is a list of seeds and ranges, such as {@code 7,100-200}. Seed 3615 has a topic whose mark outlives a forgotten plan. */
    private static long[] seeds(String usual) {
        return Stream.of(System.getProperty("simulation.seeds", usual).split(","))
                .map(range -> range.split("-"))
                .flatMapToLong(
                        ends -> LongStream.rangeClosed(Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1])))
                .toArray();
    }

    @Test
    void eachEffectHappensOnceAndAllWorkEnds() {
        Set<String> endings = tryAll(seeds(SLOW ? "1-300,3615" : "1-140,3615"), SqliteDatabases::new);

        // A race that always ends in one way tests only that way. Chosen seeds may be too few to tell.
        if (System.getProperty("simulation.seeds") == null) {
            for (String race : List.of("select:", "order:", "charge:")) {
                assertThat(endings).filteredOn(name -> name.startsWith(race)).hasSizeGreaterThan(1);
            }
        }
    }

    @Test
    void soItDoesOnPostgresWhereOthersCommitInTheMiddleOfARead() {
        tryAll(seeds(SLOW ? "1-20" : "1-5"), PostgresDatabases::new);
    }

    /** Gives the endings that the races of the samples had. */
    private static Set<String> tryAll(long[] seeds, Supplier<TrialDatabases> databases) {
        Map<Long, AssertionError> failures = new ConcurrentSkipListMap<>();
        List<SeededTrial.Report> reports = Arrays.stream(seeds)
                .parallel()
                .boxed()
                .flatMap(seed -> {
                    try {
                        return Stream.of(SeededTrial.run(seed, databases.get()));
                    } catch (AssertionError failure) {
                        failures.put(seed, failure);
                        return Stream.empty();
                    }
                })
                .toList();
        System.out.printf(
                "%d seeds held: %d commits, %d restores, %d of them stopped at a gap. Failing seeds: %s%n",
                reports.size(),
                reports.stream().mapToLong(SeededTrial.Report::points).sum() / 2,
                reports.stream().filter(SeededTrial.Report::restored).count(),
                reports.stream().filter(SeededTrial.Report::stoppedAtGap).count(),
                failures.keySet());
        Map<String, Long> endings = reports.stream()
                .flatMap(report -> report.endings().stream())
                .collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting()));
        System.out.println("Seeds by the endings of their races: " + endings);
        if (!failures.isEmpty()) {
            fail(
                    failures.values().stream()
                            .limit(FAILURES_SHOWN)
                            .map(AssertionError::getMessage)
                            .collect(Collectors.joining("\n\n")),
                    failures.values().iterator().next());
        }
        return endings.keySet();
    }

    @Test
    void aSeedReplaysItself() {
        for (long seed = 1; seed <= 8; seed++) {
            assertThat(SeededTrial.run(seed, new SqliteDatabases()))
                    .isEqualTo(SeededTrial.run(seed, new SqliteDatabases()));
        }
    }
}
