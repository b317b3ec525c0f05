package io.klaimflow.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.SourceFile;
import io.klaimflow.lang.TestCompilation;
import io.klaimflow.lang.testing.TestSuite;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class TestRunnerTest {
    private static final String SHOP = """
            newloc(orders : sql). newloc(log : sql). newloc(stop : sql). newloc(billing : service).
            newloc(prices : table(key item, price)). newloc(events : kafka). newloc(paid : kafka).
            proc Charge(id) { out({order: id})@billing. in(!status, !body)@billing. out(id, status, body)@log }
            in("charge", !id)@orders. Charge(id)
            | in("notify", !id)@orders. try { out(id)@billing } catch(e) { out(id, e.status, now())@log }
            | in("expire", !id)@orders. sleep(3d). out(id, "expired")@log
            | in("price", !item)@orders. read(item, !price)@prices. out(item, price)@paid
            | in("cancel", !id)@orders.
              try { out(id)@billing. sleep(1d) } until in(id)@stop catch(e) { out(id, e.in_doubt, now())@log }
            | in("divide", !order)@orders. out(1 / order.count, order.custmer)@log
            | in("copy", !value, !headers)@events. out("copied", value, headers)@paid. out("tried", 1, {n: [1, 2]})@paid
            | in("bad", _)@events. out("k", 1, "no headers")@paid
            | in(!key, !value)@events. out(key, value + 1)@paid
            """;
    private static final TestRunner.WorkLimit SMALL = new TestRunner.WorkLimit(100, 500_000, 1 << 20);

    private static TestCompilation compile(String program, String tests) {
        return Klaim.compileTests(file("tests", tests), "p.klaim", file("program", program));
    }

    private static SourceFile file(String identity, String text) {
        record Alone(String identity, String text) implements SourceFile {
            @Override
            public SourceFile resolve(String path) {
                return new Alone(path, "proc Answer() { in(!request)@billing. out(200, request)@billing. Answer() }");
            }
        }
        return new Alone(identity, text);
    }

    private static TestSuite suite(String program, String body) {
        TestCompilation compiled = compile(program, "import(\"mocks.klaim\"). test \"t\" {\n" + body + " }");
        assertThat(compiled.diagnostics()).isEmpty();
        return Objects.requireNonNull(compiled.suite());
    }

    private static Optional<String> run(String program, String body, TestRunner.WorkLimit limit) {
        TestSuite suite = suite(program, body);
        return new TestRunner(suite, "p.test.klaim", limit).run(suite.cases().get(0));
    }

    private static String report(String body) {
        return run(SHOP, body, TestRunner.WorkLimit.DEFAULT).orElseThrow();
    }

    static Stream<String> passing() {
        return Stream.of("""
                out("expire", 1)@orders. sleep(3d - 1). { if readp(1, _)@log then fail("early") }.
                sleep(1). if inp(1, "expired")@log then out(now() - 3d)@log. in(time("2027-01-01"))@log else fail("late")""", """
                out("charge", 1)@orders. in({order: 1})@billing. out(503, "down")@billing.
                in({order: 1})@billing. out(402, "declined")@billing. in(1, 402, "declined")@log.
                if in(_)@billing within 1h then fail("a third request")""", """
                out("notify", 1)@orders. for(i = range(0, 9)) { in(1)@billing. out(500, "")@billing }.
                in(1)@billing. out(501, "")@billing. in(1, 501, !at)@log. if at - time("2027-01-01") < 10s then fail("no backoff")""", """
                out("notify", 1)@orders. in(1)@billing. out(500, "")@billing. in(1)@billing. sleep(1d).
                out(500, "")@billing. in(1, 500, _)@log""", """
                out("charge", 1)@orders. in(_)@billing. out(409, "taken")@billing. in(1, 409, "taken")@log""", """
                eval(Answer())@log. { each(id = [1, 2]). out("charge", id)@orders. in(id, 200, {order: id})@log }.
                { Charge(3) }. in(3, 200, _)@log""", """
                out("charge", 1)@orders. out("charge", 2)@orders.
                select { in(!request)@billing where(request.order == 2) } or { sleep(1s). fail("no request") }.
                sleep(30d). out(200, "late")@billing. in(2, 200, "late")@log""", """
                out("price", "tea")@orders. sleep(1s). out("tea", 3)@prices. in("tea", 3)@paid.
                out("k", 1)@events. read("k", 2)@paid. inall(_, !seen)@events. if seen != [] then fail(seen)""", """
                out("copy", null, {trace: "t"})@events. out("copy", 1)@events. out({id: 1}, 1, {trace: "u"})@events.
                in("copied", null, {trace: "t"})@paid. in("copied", 1, {})@paid. in({id: 1}, 2, {})@paid.
                in("tried", 1, {n: ["1", "2"]})@paid. in("tried", 1)@paid""", """
                out("cancel", 1)@orders. read(1)@billing. out(1)@stop. in(1, _, time("2027-01-01"))@log.
                if readp(_)@billing then fail("still sent")""");
    }

    @ParameterizedTest
    @MethodSource("passing")
    void passes(String body) {
        assertThat(run(SHOP, body, TestRunner.WorkLimit.DEFAULT)).isEmpty();
    }

    @EnabledIfSystemProperty(named = "slow", matches = "true")
    @ParameterizedTest
    @MethodSource("passing")
    void passesWithCrashes(String body) {
        TestSuite suite = suite(SHOP, body);
        assertThat(new TestRunner(suite, "p.test.klaim", TestRunner.WorkLimit.DEFAULT)
                        .runWithCrashes(suite.cases().get(0)))
                .isEmpty();
    }

    @Test
    void aCrashTakesNoTimeAndShowsNoRequestTwice() {
        TestSuite suite = suite("newloc(billing : service). newloc(log : sql). out(1)@billing. out(now())@log", """
                in(1)@billing. out(200, "")@billing. in(time("2027-01-01"))@log. if in(_)@billing within 1h then fail("twice")""");
        assertThat(new TestRunner(suite, "p.test.klaim", SMALL)
                        .runWithCrashes(suite.cases().get(0)))
                .isEmpty();
    }

    @Test
    void aCancelledCallIsInDoubtOnlyIfTheTestHasTakenIt() {
        assertThat(run(SHOP, """
                        out("cancel", 1)@orders. out("cancel", 2)@orders. in(2)@billing. sleep(1s). out(1)@stop. out(2)@stop.
                        in(1, null, time("2027-01-01") + 1s)@log. in(2, true, time("2027-01-01") + 30s)@log""", SMALL)).isEmpty();
    }

    @Test
    void aTestThatWaitsIsShownTheNearestTuples() {
        assertThat(report("""
                        out("expire", 1)@orders. out("charge", 2)@orders. out("price", "tea")@orders. out("chrage", 3)@orders.
                        out(7)@log. out(2, "other")@log. let(id = 1). eval(in(0)@stop)@log.
                        (in(id, "expired!")@log | in({order: 3})@billing | read("tea", !price:int)@prices)""")).isEqualTo("""
                        p.test.klaim:1: the test still waits, and nothing can move
                        p.test.klaim:4: the test waits at in(id, "expired!")@log
                          template  (1, "expired!")
                          nearest   [1,"expired"]
                                    [2,"other"]
                                    [7]
                        p.test.klaim:4: the test waits at in({order: 3})@billing
                          template  ({"order":3})
                          nearest   [{"order":2}]
                        p.test.klaim:4: the test waits at read("tea", !price:int)@prices
                          template  ("tea", !price:int)
                          nearest   nothing is there
                        p.klaim:7: the program waits at read(item, !price)@prices
                          template  ("tea", !price)
                        p.test.klaim:3: the test's eval waits at in(0)@stop
                          template  (0)
                        p.klaim:4: no trigger matches what is left in orders
                          tuple     ["chrage",3]
                        p.klaim:1: billing has not replied
                          request   [{"order":2}]
                        The test's clock stands at 2027-01-04T00:00:00Z.""");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '\'', textBlock = """
            out("divide", {count: 0})@orders                              => p.klaim:10: dead letter: division by zero
            out("divide", {count: 1, customer: 2})@orders. in(1, 2)@log   => p.klaim:10: no object had the field `custmer`; did you mean `customer`?
            { fail("no") | sleep(1d) }                                    => p.test.klaim:2: error: no
            sleep(401d)                                                   => p.test.klaim:1: the test still waits after 400 days
            out("k", 2, 3)@events                                         => p.test.klaim:2: error: a record's headers must be an object
            out("bad", 1)@events                                          => dead letter: a record's headers must be an object
            out("tea", 3)@prices. read("tee", _)@prices                   => nearest   ["tea",3]
            newloc(x). newloc(y). out(1)@y. out(2)@x. in(3)@x             => nearest   [2]
            out("charge", 1)@orders. in(_)@billing. out(200, 1)@billing. out(200, 2)@billing => error: this is a second reply
            """)
    void fails(String body, String message) {
        assertThat(report(body)).contains(message);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '\'', textBlock = """
            newloc(tick : clock("* * * * * *", "UTC")). in(_)@tick                    => limit of 100 commits
            proc Loop() { Loop() } Loop()                                             => limit of 500,000 steps
            out([0 for(x = range(0, 99999)) where([0 for(y = range(0, 99)) where(false)] != [])])@a => limit of 500,000 steps
            proc Loop() { out(1)@a. Loop() } Loop()                                   => limit of 1 MiB
            """)
    void endlessWorkMeetsALimit(String program, String message) {
        assertThat(run("newloc(a : sql). newloc(billing : service). " + program, "sleep(1d)", SMALL)
                        .orElseThrow())
                .contains(message);
    }

    @Test
    void aClockTicksBeforeTheTestWakes() {
        assertThat(run(
                        "newloc(a : sql). newloc(billing : service). newloc(daily : clock(\"0 0 * * *\", \"UTC\")). in(!ms)@daily. out(ms)@a",
                        "sleep(3d). inall(!ticks)@a. if len(ticks) != 3 then fail(ticks)",
                        SMALL))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '\'', textBlock = """
            test "t" { out(200, 1)@billing }                      => no request is taken from `billing`
            test "t" { read(_)@billing. out(200, 1)@billing }     => no request is taken from `billing`
            test "t" { out(1)@tick }                              => nothing can be put into the clock
            test "t" { in(1)@events }                             => has 2 or 3 fields, not 1
            test "t" { Nil } test "t" { Nil }                     => no name of its own
            test t { Nil }                                        => expected a string
            proc A() { Nil }                                      => expected a test
            test "t" { Nil } out(1)@log                           => expected a test
            proc Charge(id) { Nil } test "t" { Nil }              => declared twice
            """)
    void refuses(String tests, String message) {
        TestCompilation compiled = compile("newloc(tick : clock(\"0 0 * * *\", \"UTC\")). " + SHOP, tests);
        assertThat(compiled.suite()).isNull();
        assertThat(compiled.diagnostics()).singleElement().satisfies(error -> assertThat(error.message())
                .contains(message));
    }
}
