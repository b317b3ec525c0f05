package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Json;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FunsTest {
    private static String result(String funs, String expression) {
        return Json.write(
                Programs.written(funs + " out(" + expression + ")@a").get(0).get(0));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            fun minus(x, y) { x - y }                             | minus(5, minus(3, 1))       | 3
            fun f(x) { g(x) + 1 } fun g(y) { y * 2 }              | f(4)                        | 9
            fun len(x) { "mine" }                                 | len([])                     | "mine"
            fun one() { 1 }                                       | [one() + n for(n = [1, 2])] | [2,3]
            fun scale(xs, k) { [x * k for(x = xs) where(x != k)] } | scale([1, 2, 3], 2)        | [2,6]
            fun fun(fail) { fail }                                | fun(1)                      | 1
            """)
    void givesItsValue(String funs, String expression, String value) {
        assertThat(result(funs, expression)).isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            fun f(x) { g(x) } fun g(x) { f(x) } Nil                      | a fun cannot recurse: `f -> g -> f`
            fun f(x) { y } let(y = 1). out(f(y))@a                       | unknown name `y`
            fun f(x) { x } fun f(y) { y } Nil                            | the fun `f` is declared twice
            fun f(x, x) { x } Nil                                        | `x` is bound twice
            fun f(x) { x } out(f(1, 2))@a                                | `f` takes 1 argument, not 2
            fun f(x) { x } f(1)                                          | `f` is a fun
            fun t() { now() } fun u() { t() } in(u())@a                  | cannot use `u()`
            in([n for(n = range(0, 20000))])@a                           | limit of 10,000
            out([1 for(b = [])])@a                                       | `b` is a declared locality
            out([n for(n = [1])], n)@a                                   | unknown name `n`
            { if true then let(x = 1) else for(i = []) { fail(1) } }. out(x)@a | not bound on every path
            { if true then let(x = 1) else eval(fail(1))@a }. out(x)@a   | not bound on every path
            """)
    void isRefused(String text, String message) {
        assertThat(Programs.onlyError(Programs.SPACES + text).message()).contains(message);
    }

    private static String chain(int funs, boolean upwards) {
        return IntStream.range(0, funs)
                .map(n -> upwards ? n : funs - 1 - n)
                .mapToObj(n -> "fun f%d(x) { %s }".formatted(n, n == 0 ? "x" : "f" + (n - 1) + "(x)"))
                .collect(Collectors.joining("\n"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void callsNestOnlyAsDeeplyAsOtherConstructs(boolean upwards) {
        assertThat(result(chain(190, upwards), "f189(7)")).isEqualTo("7");
        assertThat(Programs.rendered(Programs.SPACES + chain(20_000, upwards) + " Nil"))
                .contains("limit of 200");
    }

    @Test
    void oneCheckShowsTheSyntaxErrorsOfSeveralLinesAndNoneThatFollowsFromAnother() {
        Compilation compilation = Klaim.compile(Programs.SPACES + """
                in(!x, !y:numbr)@a.
                if x = 1
                then out(x,
                         y)@b
                else try { out("open)@b.
                  out(y) } catch(e) { Nil }
                """);

        assertThat(compilation.diagnostics()).extracting(Diagnostic::line).containsExactly(2, 3, 6, 7);
    }

    @Test
    void aLiteralPatternThatGivesWrongDatesIsWarnedOf() {
        assertThat(Programs.rendered(Programs.SPACES + "out(format_time(0, \"YYYY-MM\", \"UTC\"))@a"))
                .contains("2:5: warning", "write `y` for the year");
    }
}
