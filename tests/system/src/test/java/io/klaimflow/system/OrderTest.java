package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Database.Kind;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The language's rules of order hold under every plan, in one database and across several. */
@SystemTest
class OrderTest {
    private static final String DRAIN = "run app.klaim --drain ";

    static Stream<Arguments> plans() {
        return Stream.of(
                Arguments.of(Kind.SQLITE, false, ""),
                Arguments.of(Kind.SQLITE, false, "--batch 1"),
                Arguments.of(Kind.SQLITE, false, "--no-fuse --batch 7 --checkpoint 3"),
                Arguments.of(Kind.SQLITE, true, "--batch 4"),
                Arguments.of(Kind.SQLITE, true, "--batch 7 --guarantee at-least-once"),
                Arguments.of(Kind.POSTGRES, false, "--batch 4"),
                Arguments.of(Kind.POSTGRES, true, "--no-fuse"));
    }

    private static void place(Workspace work, Kind kind, boolean apart, String... localities) {
        work.store(kind);
        if (apart) {
            Stream.of(localities).forEach(locality -> work.site(locality, Kind.SQLITE));
        }
    }

    /** The branches differ in length and in their databases, and an {@code in} that finds its match has not waited. */
    @ParameterizedTest
    @MethodSource("plans")
    void instancesKeepTheirOrderThroughBranchesAndGetTheOldestMatch(
            Kind kind, boolean apart, String flags, Workspace work) {
        place(work, kind, apart, "left", "right", "tickets");
        work.write("app.klaim", """
        newloc(jobs : sql). newloc(left : sql). newloc(right : sql). newloc(tickets : sql). newloc(done : sql).
        in(!n)@jobs.
        { if n % 3 == 0 then { out(n)@left. out(n)@right. in(n)@left } else if n % 3 == 1 then out(n)@right }.
        try { let(odd = 1 / (n % 2)) } catch(e) { atomic { out(n, 1)@left. out(n, 2)@left } }.
        let(side = if n % 4 < 2 then left else right).
        out("own", n)@side.
        if inp("own", n)@side then { in(!ticket)@tickets. out(n, ticket)@done }
        """);
        work.put("tickets", numbers(100, 130));
        work.put("jobs", numbers(0, 24));
        work.klaim(DRAIN + flags).succeeds();

        assertThat(work.get("done")).isEqualTo(withTickets(24));
        assertThat(work.get("tickets")).isEqualTo(numbers(124, 130).toList());
    }

    /** The late instances and the tickets are there when the run starts, so the trigger races with the wake-ups. */
    @ParameterizedTest
    @MethodSource("plans")
    void waitersAreServedOldestFirstAndBeforeLaterInstances(Kind kind, boolean apart, String flags, Workspace work) {
        place(work, kind, apart, "tickets");
        work.write("app.klaim", """
        newloc(jobs : sql). newloc(tickets : sql). newloc(done : sql).
        in(!n)@jobs. if in(!ticket)@tickets within 1d - n * 1m then out(n, ticket)@done
        """);
        work.put("jobs", numbers(0, 15));
        work.klaim(DRAIN + flags).succeeds();

        work.put("jobs", numbers(15, 30));
        work.put("tickets", numbers(100, 120));
        work.klaim(DRAIN + flags).succeeds();
        assertThat(work.get("done")).containsExactlyInAnyOrderElementsOf(withTickets(20));

        // The youngest waiter has the first deadline, and its timer must not let it jump the line.
        work.put("tickets", numbers(120, 125));
        work.klaim(DRAIN + flags + " --advance 1d").succeeds();
        assertThat(work.get("done")).containsExactlyInAnyOrderElementsOf(withTickets(25));
        assertThat(work.status().get("waiting").asInt()).isZero();
    }

    private static Stream<String> numbers(int from, int to) {
        return IntStream.range(from, to).mapToObj(n -> "[" + n + "]");
    }

    private static List<String> withTickets(int jobs) {
        return IntStream.range(0, jobs)
                .mapToObj(n -> "[" + n + "," + (100 + n) + "]")
                .toList();
    }
}
