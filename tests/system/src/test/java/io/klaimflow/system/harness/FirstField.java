package io.klaimflow.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;

/** The smallest useful program, which moves the first field of each pair from {@code main} to {@code s1}. */
public final class FirstField {
    public static final String FILE = "first-field.klaim";
    public static final String RUN = "run " + FILE + " ";
    public static final String DRAIN = RUN + "--drain ";

    private FirstField() {}

    public static void write(Workspace work) {
        work.write(FILE, """
                newloc(main : sql).
                newloc(s1 : sql).
                in(!x, !y)@main.
                out(x)@s1. Nil
                """);
    }

    /** Also makes the tables, so that a test can watch them from the start of the next run. */
    public static void install(Workspace work) {
        write(work);
        work.klaim(DRAIN).succeeds();
    }

    /** Puts pairs whose first fields count from {@code from} up to, but not including, {@code to}. */
    public static void putNumbers(Workspace work, int from, int to) {
        work.put("main", IntStream.range(from, to).mapToObj(n -> "[" + n + ",\"y\"]"));
    }

    /** Checks that the numbers below {@code count} have each been moved once, in order, and nothing else has happened. */
    public static void assertMovedInOrder(Workspace work, int count) {
        List<String> moved = work.get("s1");
        for (int n = 0; n < moved.size(); n++) {
            // A failed comparison of whole lists would print a million tuples.
            if (!moved.get(n).equals("[" + n + "]")) {
                throw new AssertionError("tuple " + n + " of s1 is " + moved.get(n));
            }
        }
        assertThat(moved.size()).as("tuples in s1").isEqualTo(count);
        assertThat(work.get("main")).isEmpty();
        assertThat(work.status().required("dead").asInt()).as("dead letters").isZero();
    }
}
