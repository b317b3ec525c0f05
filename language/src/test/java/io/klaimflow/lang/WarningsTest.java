package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WarningsTest {
    private static List<String> warnings(String processes) {
        Compilation compilation = Klaim.compile("newloc(s : service). " + Programs.SPACES + processes);
        assertThat(compilation.program()).as("%s", compilation.diagnostics()).isNotNull();
        return compilation.diagnostics().stream().map(Diagnostic::message).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            in(!x)@a. read(x, !n)@b. sleep(0). out(x, n + 1)@b; other instances can change
            in(!x)@a. if readp(x)@b then Nil else out(x)@s. out(x)@b; other instances can change
            in(!x)@a. readall(!n)@b. in(x, 1)@a. inall(_)@b; other instances can change
            in(!x)@a. try { read(x)@b. out(x)@s } catch(e) { out(x)@b }; other instances can change
            proc P(x) { sleep(1s). out(x)@b } in(!x)@a. if readp(x)@b then P(x); other instances can change
            in(!x)@a. eval(read(x)@self. sleep(1s). out(x)@self)@b; other instances can change
            in(!k, !x)@a by(x). in("paid", x)@a; would wait for ever
            read(!x)@a. out(x)@b; a leading `read`
            let(n = 1). let(m = 2). in(!x)@a. out(x)@b; a `let` before its `in`
            in(!id)@a. in(!id, !n)@b; `!id` matches any value
            in(!id)@a. if readp(!id)@b then Nil; `!id` matches any value
            proc P(id) { readall(!id)@b } Nil; `!id` matches any value
            in(!x)@a. in(!y)@a; can take the tuples
            in(!k, !x)@a | in(!x)@b. read("paid", x)@a; can take the tuples
            in(!n:int)@a | in(!x)@b. if in(!m:number)@a within 1s then Nil; can take the tuples
            proc P() { eval(in(b)@a)@b } in("b")@a; can take the tuples
            """)
    void warnsUnlessAllowed(String processes, String message) {
        assertThat(warnings(processes)).singleElement().asString().contains(message);
        assertThat(warnings(processes + " // allow")).isEmpty();
        assertThat(warnings(processes + " //allow: it is meant")).isEmpty();
        assertThat(warnings(processes + " // allowance")).hasSize(1);
        assertThat(warnings("// allow\n" + processes + "\n// allow")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "in(!x)@a. if readp(x)@b then Nil else out(x)@b",
                "in(!x)@a by(x). read(x, !n)@b. sleep(0). out(x, n + 1)@b",
                "in(!x)@a. sleep(0). read(x, !n)@b. out(x, n + 1)@b",
                "in(!x)@a. in(x, !n)@b. sleep(0). out(x, n + 1)@b",
                "proc P(x) { read(x, !n)@b. out(x, n + 1)@b. sleep(1s). P(x) } in(!x)@a. P(x)",
                "in(!by)@a by(by). let(by = by). out(by)@b",
                "in(!x)@a. out(x)@b. if readp(x)@b then Nil",
                "in(!x)@a. if readp(x)@b then out(x, 1)@a",
                "in(!x)@a. if x then (if readp(x)@b then Nil) else out(x)@b",
                "in(!x)@a. in(!n)@b. out(n + x)@b",
                "in(!x)@a. out(x)@s. if inp(200, _)@s then Nil else out(x)@s",
                "in(!x)@a. let(n = 1). out(x)@b",
                "out(1)@b. in(!x)@a",
                "in(!id)@a. in(id, !n)@b. let(id = n)",
                "in(_)@a. if inp(!x)@b then Nil else in(!x)@b",
                "in(\"order\", !id)@a. in(\"paid\", id)@a",
                "in(!id)@a. in(id, !amount)@a",
                "in(!n:int)@a. in(!t:string)@a. in(0.5)@a",
                "in(!x)@a | in(!y)@a",
            })
    void acceptsTheSafeSpelling(String processes) {
        assertThat(warnings(processes)).isEmpty();
    }

    @Test
    void allowingOneTriggerDoesNotHideAnother() {
        assertThat(warnings("in(1)@a // allow\n| in(2)@a\n| in(!x)@b. in(x)@a"))
                .singleElement()
                .asString()
                .contains("the trigger on line 3");
    }

    /** Two of them do on purpose what a warning is about. */
    @Test
    void theConformanceProgramsRaiseNoFalseAlarm() {
        assertThat(Corpus.programs()).hasSizeGreaterThan(25);
        assertThat(Corpus.programs().stream()
                        .flatMap(text -> Klaim.compile(text).diagnostics().stream())
                        .map(Diagnostic::message))
                .containsExactly(
                        "`x` has the value from before the block that binds it anew, because that block joins",
                        "this process runs once, for one tuple: a `let` before its `in` makes it no trigger",
                        "`!k` matches any value and replaces the `k` that is already bound");
    }
}
