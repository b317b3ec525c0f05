package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Limits;
import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is at a limit is accepted, and what is past it is refused by name. */
class LimitsTest {
    private static void assertLimit(IntFunction<String> program, int limit, String name) {
        assertThat(Klaim.compile(program.apply(limit)).diagnostics()).isEmpty();
        assertThat(Programs.onlyError(program.apply(limit + 1)).message()).contains(name);
    }

    private static void assertTupleLimit(IntFunction<String> json, int limit, String name) {
        assertThat(Json.parseTuple(json.apply(limit))).isNotEmpty();
        assertRefused(() -> Json.parseTuple(json.apply(limit + 1)), name);
    }

    private static void assertRefused(Runnable action, String name) {
        assertThatThrownBy(action::run).isInstanceOf(Failure.class).hasMessageContaining(name);
    }

    @Test
    void aProgramIsMeasuredInBytes() {
        assertLimit(bytes -> "Nil //é" + " ".repeat(bytes - 8), 1 << 20, "limit of 1 MiB");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            %s; (; Nil; )
            %s; {; Nil; }
            %s; atomic {; Nil; }
            %s; for(x = a) {; Nil; }
            %s; try {; Nil; } catch(e) { Nil }
            %s; eval(; Nil; )@a
            %s; 'if true then '; Nil; ''
            out(%s)@a; (; 1; )
            out(%s)@a; [; 1; ]
            out(%s)@a; {k:; 1; }
            out(%s)@a; abs(; 1; )
            out(%s)@a; a[; 1; ]
            out(%s)@a; -; 1; ''
            out(%s)@a; 'not '; true; ''
            out(%s)@a; 'if true then '; 1; ' else 2'
            """)
    void nesting(String around, String open, String core, String close) {
        assertLimit(
                depth -> Programs.SPACES + around.replace("%s", open.repeat(depth) + core + close.repeat(depth)),
                200,
                "limit of 200");
    }

    @Test
    void theDeepestExpressionCompilesAndRuns() {
        String level = "false or true and 2 == 1 + 1 * {k: 1, inner: ";
        assertThat(Programs.evaluate(level.repeat(200) + "0" + "}.k".repeat(200)))
                .isEqualTo(Value.Bool.of(true));
    }

    @Test
    void lengthIsNotNesting() {
        int n = 5_000;
        assertThat(Programs.evaluate("0" + " + 1".repeat(n))).isEqualTo(Value.Num.of(n));
        assertThat(Programs.written("out(1)@a. ".repeat(n))).hasSize(n);
        assertThat(Programs.written("if false then Nil else ".repeat(n) + "out(1)@a"))
                .hasSize(1);
    }

    @Test
    void digits() {
        for (IntFunction<String> number :
                List.<IntFunction<String>>of("7"::repeat, n -> "1e" + (n - 1), n -> "1e-" + (n - 1))) {
            assertLimit(n -> Programs.SPACES + "out(" + number.apply(n) + ")@a", 10_000, "limit of 10,000 digits");
            assertTupleLimit(n -> "[" + number.apply(n) + "]", 10_000, "limit of 10,000 digits");
        }
    }

    @Test
    void theNumbersOfAProgramCountWrittenOut() {
        assertThat(Programs.onlyError(Programs.SPACES + "out(1e9999)@a. ".repeat(60_000))
                        .message())
                .contains("limit of 8 MiB");
    }

    @Test
    void aLocalityNameIsMeasuredInBytes() {
        assertLimit(bytes -> "newloc(é" + "x".repeat(bytes - 2) + " : sql). Nil", 48, "limit of 48 bytes");
    }

    @Test
    void aTupleIsMeasuredAsCanonicalUtf8() {
        // The spaces take the text over the limit, though the tuple is within it.
        assertTupleLimit(
                bytes -> "[ {\"k\": [ ], \"l\": [1.0, {}]},  \"" + "x".repeat(bytes - 24) + "\"]",
                Limits.MAX_VALUE_BYTES,
                "limit of 8 MiB");
        assertTupleLimit(
                bytes -> "[\"\\né😀" + "x".repeat(bytes - 12) + "\"]", Limits.MAX_VALUE_BYTES, "limit of 8 MiB");
        assertRefused(() -> Json.parseTuple("[" + "{},".repeat(3_000_000) + "1]"), "limit of 8 MiB");
    }

    @Test
    void aTupleCountsAsOneLevel() {
        assertTupleLimit(depth -> "[".repeat(depth) + "]".repeat(depth), 200, "limit of 200");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            "x"; x + x; limit of 8 MiB
            1; [x, x]; limit of 1,200,000
            1; {l: x, r: x}; limit of 1,200,000
            "0123456789abcdef0123456789abcdef"; [x, x]; limit of 8 MiB
            "0123456789abcdef0123456789abcdef"; {l: x, r: x}; limit of 8 MiB
            ["0123456789"]; x + x; limit of 8 MiB
            1; [x]; limit of 200
            2; x * x; limit of 10,000 digits
            """)
    void aGrowingValue(String first, String next, String name) {
        assertRefused(
                () -> Programs.written("let(x = " + first + "). for(i = range(0, 300)) { let(x = " + next + ") }"),
                name);
    }
}
