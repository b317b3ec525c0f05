package io.klaimflow.simulation;

import io.klaimflow.lang.testing.TestSuite;
import io.klaimflow.lang.value.Terminals;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/** Runs the tests of a program, each on stores of its own and in simulated time. */
public final class TestRunner {
    /** When every test begins. */
    public static final Instant START = Instant.parse("2027-01-01T00:00:00Z");

    /** The time to try all points grows with the square of their number. */
    private static final int MOST_POINTS = 2000;

    /**
     * How much one run of a test may do, so that an endless one ends.
     *
     * @param bytes of the tuples and instances that it stores and takes
     */
    public record WorkLimit(int commits, long steps, long bytes) {
        public static final WorkLimit DEFAULT = new WorkLimit(20_000, 50_000_000, 128L << 20);
    }

    private final TestSuite suite;
    private final String file;
    private final WorkLimit limit;

    /** @param file the path of the test file, as reports show it */
    public TestRunner(TestSuite suite, String file, WorkLimit limit) {
        this.suite = suite;
        this.file = file;
        this.limit = limit;
    }

    /** Gives the report if the test fails. Its first line says why. */
    public Optional<String> run(TestSuite.Case test) {
        try (TestRun run = new TestRun(suite, test, file, limit)) {
            return run.play();
        }
    }

    /** The same, and if it passes, again for each point before and after a commit of the program, with a crash there. */
    public Optional<String> runWithCrashes(TestSuite.Case test) {
        long points;
        try (TestRun run = new TestRun(suite, test, file, limit)) {
            Optional<String> failure = run.play().or(run::audit);
            if (failure.isPresent()) {
                return failure;
            }
            points = run.points();
        }
        if (points > MOST_POINTS) {
            return Optional.of(String.format(
                    Locale.ROOT,
                    "%s:%d: the test passes, but its %,d commits are more than the limit of %,d for crashing at each; let it span less time or fewer tuples",
                    Terminals.harmless(file),
                    test.line(),
                    points / 2,
                    MOST_POINTS / 2));
        }
        for (long point = 1; point <= points; point++) {
            try (TestRun run = new TestRun(suite, test, file, limit)) {
                run.crashAt(point);
                Optional<String> failure = run.play().or(run::audit);
                if (failure.isPresent()) {
                    return Optional.of(failure.get() + "\nIt passes without a crash. This run crashed just "
                            + (point % 2 == 1 ? "before" : "after") + " commit " + (point + 1) / 2 + " of " + points / 2
                            + ".");
                }
            }
        }
        return Optional.empty();
    }
}
