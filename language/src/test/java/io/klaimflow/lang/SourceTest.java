package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SourceTest {
    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void linesAndColumnsDoNotDependOnLineEndsOrAByteOrderMark(String end) {
        String text = String.join(end, "newloc(a : sql). // one", "/* two", "*/", "", "out(\"😀\", nope)@a", "");
        for (String variant : List.of(text, "\uFEFF" + text)) {
            assertThat(Programs.rendered(variant))
                    .startsWith(
                            "p.klaim:5:10: error: unknown name `nope`\n 5 | out(\"😀\", nope)@a\n   |           ^^^^\n");
        }
    }

    @Test
    void aByteOrderMarkTakesNoColumn() {
        assertThat(Programs.onlyError("\uFEFF?").column()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "blåbær", "注文", "हिन्दी", "𝒳", "_x1", "sql", "table", "key", "int", "string", "len", "inbox", "Nile"
            })
    void namesALocalityAVariableAndAProc(String name) {
        assertThat(Programs.compiled("newloc(N : sql). out(1)@N".replace("N", name))
                        .localities())
                .containsOnlyKeys(name);
        assertThat(Programs.written("let(N = 1). out(N)@a".replace("N", name))).containsExactly(Json.parseTuple("[1]"));
        assertThat(Programs.compiled("proc N() { nil } N()".replace("N", name)).procs())
                .extracting(Program.Proc::name)
                .containsExactly(name);
    }

    @Test
    void readsEveryKind() {
        Program program = Programs.compiled("""
                newloc(a : sql). newloc(s : service). newloc(k : kafka). newloc(c : clock("0 2 * * *", "UTC")).
                newloc(t : table(key id, key key, in)). newloc(q : queue(key, v)). nil""");
        assertThat(program.localities().values())
                .extracting(Locality::kind)
                .containsExactly(
                        new Locality.Sql(),
                        new Locality.Service(),
                        new Locality.Kafka(),
                        new Locality.Clock("0 2 * * *", "UTC"),
                        new Locality.Table(List.of("id", "key", "in"), List.of("id", "key"), false),
                        new Locality.Table(List.of("key", "v"), List.of(), true));
    }

    @Test
    void onlyALeadingInMakesATrigger() {
        Program program = Programs.compiled(Programs.SPACES
                + "(in(1)@a. | (read(2)@a | Nil)) | { in(3)@a } | (in(4)@a) | sleep(1). (in(5)@a | in(6)@a)");
        assertThat(program.processes())
                .extracting(Program.TopLevel::trigger)
                .containsExactly(true, false, false, true, false);
    }

    @Test
    void aDiagnosticCannotSteerTheTerminal() {
        assertThat(Programs.rendered("\"\u001b[2J\u202e\"")).contains("[2J").doesNotContain("\u001b", "\u202e");
    }

    @Test
    void aLongLineIsCutAroundThePlace() {
        String ones = "1, ".repeat(1000);
        List<String> lines = Programs.rendered(Programs.SPACES + "out(" + ones + "nope, " + ones + "1)@a")
                .lines()
                .toList();
        assertThat(lines.get(1)).hasSizeLessThan(220);
        assertThat(lines.get(2).indexOf("^^^^")).isEqualTo(lines.get(1).indexOf("nope"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            (_, "paid", !n:int); [null, "paid", 2.0]; true
            (_, "paid", !n:int); [null, "paid", 2.5]; false
            (_, "paid", !n:int); [null, "Paid", 2]; false
            (!x); [1, 2]; false
            (!x, !y); [1]; false
            (1 + 1, {b: 1, a: 2}); [2.0, {"a": 2, "b": 1}]; true
            (1); ["1"]; false
            (null); [null]; true
            (!s:string, !n:number, !b:bool, !l:list, !o:object); ["", 0.5, false, [], {}]; true
            (!x:string); [1]; false
            (!x:number); ["1"]; false
            (!x:bool); [null]; false
            (!x:list); [{}]; false
            (!x:object); [null]; false
            """)
    void aTemplateMatches(String template, String tuple, boolean matches) {
        assertThat(Klaim.pattern(template).matches(Json.parseTuple(tuple))).isEqualTo(matches);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            (); expected a value
            (1) x; expected the end of the template
            (paid); unknown name `paid`
            (!x, !x); bound twice
            (now()); evaluated only once
            (1 / 0); division by zero
            (self); outside an `eval`
            """)
    void aTemplateIsRejected(String template, String message) {
        assertThatThrownBy(() -> Klaim.pattern(template))
                .isInstanceOf(Rejected.class)
                .hasMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "250ms, 250", "1.5s, 1500", "0.1ms, 1", "3d, 259200000"})
    void readsADuration(String text, long millis) {
        assertThat(Klaim.duration(text)).hasMillis(millis);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "5", "-1s", "1w", "1h30m", "1s 1s", "1e9d", "1e99999s"})
    void refusesADuration(String text) {
        assertThatThrownBy(() -> Klaim.duration(text))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(text);
    }
}
