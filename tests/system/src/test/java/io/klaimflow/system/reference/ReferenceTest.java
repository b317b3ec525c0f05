package io.klaimflow.system.reference;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The product against the reference interpreter, on random programs, plans and databases. {@code -Dreference.seeds=N}
 * runs more of them, and {@code -Dreference.first=SEED} says where to start.
 */
@SystemTest
class ReferenceTest {
    private static final int USUAL_SEEDS = 15;

    static LongStream seeds() {
        long first = Long.getLong("reference.first", 0);
        return LongStream.range(first, first + Long.getLong("reference.seeds", USUAL_SEEDS));
    }

    /** Each round is a run with flags of its own, so stored instances also meet a change of plan. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    @Timeout(180)
    @Slow
    void theProductLeavesWhatTheReferenceLeaves(long seed, Workspace work) throws SQLException {
        Scenario scenario = Scenario.of(seed);
        Random random = new Random(new SplittableRandom(~seed).nextLong());
        Setup setup = Setup.random(random);
        StringBuilder story = new StringBuilder(scenario.program()).append(setup);
        try {
            Map<String, Database> databases = setup.create(work);
            String file = work.write("random.klaim", scenario.program());
            for (Scenario.Round round : scenario.rounds()) {
                String command = "run " + file + " --drain" + Setup.randomFlags(random);
                story.append("\nput ").append(round.input()).append('\n').append(command);
                round.input().forEach((space, tuples) -> work.put(space, tuples.stream()));

                Result run = work.klaim(command);

                assertThat(run.status()).as(run.err()).isIn(0, 3);
                assertSame(Outcome.in(work, databases), round.expected());
                work.assertHistoriesAgreeWithTheStores();
            }
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(
                    "Replay with -Dreference.first=%d -Dreference.seeds=1%n%s%n%s"
                            .formatted(seed, e.getMessage(), story),
                    e);
        }
    }

    @Test
    void noOutcomeDependsOnTheOrderOfInstances() {
        seeds().forEach(seed -> assertThat(Scenario.of(seed, 1)).isEqualTo(Scenario.of(seed, 2)));
    }

    @Test
    void theFirstSeedsReachTheWholeLanguage() {
        List<Scenario> scenarios =
                LongStream.range(0, USUAL_SEEDS).mapToObj(Scenario::of).toList();

        assertThat(scenarios.stream().map(Scenario::program).collect(Collectors.joining()))
                .contains(" read(", " inp(", " readp(", " within ", "inall(", "readall(", "sleep(", "each(", "eval(")
                .contains("@self", "@x", "newloc(x", "for(", "try {", "atomic {", "  |", "(fuel - 1)")
                .contains("select {", " until in(", " until read(", " where(", "each(\"item", "for(\"item", "delete(")
                .contains("  update(", "if update(", "fail(x", "@t", "@q", " f(", " g(", " for(x");
        assertThat(scenarios.stream().flatMap(scenario -> scenario.rounds().get(2).expected().facts().stream()))
                .anyMatch(fact -> fact.startsWith("dead"))
                .anyMatch(fact -> fact.startsWith("waits"))
                .anyMatch(fact -> fact.contains("[\"timeout\","))
                .anyMatch(fact -> fact.contains("[\"cancelled\",[\"mail\""))
                .anyMatch(fact -> fact.contains("[\"cancelled\",[],"));
    }

    private static void assertSame(Outcome actual, Outcome expected) {
        assertThat(actual.equals(expected))
                .withFailMessage(() -> "Missing:\n  %s\nUnexpected:\n  %s"
                        .formatted(
                                String.join("\n  ", expected.minus(actual)),
                                String.join("\n  ", actual.minus(expected))))
                .isTrue();
    }
}
