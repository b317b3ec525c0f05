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
            in(!x)@a. if readp(x)@b then Nil else out(x)@b; another instance can change
            in(!x)@a. if inp(x, !n)@b then out(x, n + 1)@b; another instance can change
            in(!x)@a. { if readp(x)@b then Nil }. out(x)@b; another instance can change
            in(!x)@a. if readp(x)@b then atomic { out(x)@b }; another instance can change
            in(!x)@a. if readp(x)@b then Nil else eval(out(x)@b)@a; another instance can change
            in(!x)@a. eval(if readp(x)@self then Nil else out(x)@self)@b; another instance can change
            proc P(p) { if readp(1)@p then Nil else out(1)@p } Nil; another instance can change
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
                "in(!x)@a. atomic { if readp(x)@b then Nil else out(x)@b }",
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

    @Test
    void theConformanceProgramsRaiseNoAlarm() {
        assertThat(Corpus.programs()).hasSizeGreaterThan(25).allSatisfy(text -> assertThat(Programs.rendered(text))
                .isEmpty());
    }
}
