package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.value.Json;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BindingsTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            let(x = 1). let(x = x + 1). out(x)@a => [2]
            { let(x = 1) }. out(x)@a => [1]
            let(x = 1). { if true then let(x = 2) }. out(x)@a => [2]
            let(x = 1). { if false then let(x = 2) }. out(x)@a => [1]
            { if false then let(x = 1) else if false then let(x = 2) else let(x = 3) }. out(x)@a => [3]
            out(0)@a. if true then if false then out(1)@a else out(2)@a => [0][2]
            out(0)@a. if false then if false then out(1)@a else out(2)@a => [0]
            let(t = 0). for(x = [1, 2, 3]) { out(x)@a. let(t = t + x) }. out(t)@a => [1][2][3][6]
            for(x = []) { out(x)@a }. out(0)@a => [0]
            for(x = [1, 2]) { Nil }. out(0)@a => [0]
            let(x = 0). for(x = [1, 2]) { Nil }. out(x)@a => [2]
            let(l = [1, 2]). for(x = l) { let(l = []). out(x)@a } => [1][2]
            for(x = [1, 2]) { for(y = [3, 4]) { out(x, y)@a } } => [1,3][1,4][2,3][2,4]
            try { out(1)@a. out(1 / 0)@a. out(2)@a } catch(e) { out(e)@a }. out(3)@a => [1][{"kind":"error","line":2,"message":"division by zero"}][3]
            try { fail({code: 1.50}) } catch(e) { out(e.message)@a } => ["{\\"code\\":1.5}"]
            try { fail({message: "m", line: 9, kind: "k", more: 1}) } catch(e) { out(e)@a } => [{"kind":"k","line":9,"message":"m","more":1}]
            { if 1 == 1 then let(x = 2) else fail("no") }. out(x)@a => [2]
            try { let(x = 1 / 1) } catch(e) { fail(e) }. out(x)@a => [1]
            let(x = 5). out([x + 1 for(x = [x, 7])], x)@a => [[6,8],5]
            let(x = 1). try { let(x = 2). out(1 / 0)@a } catch(e) { out(x)@a }. out(x)@a => [1][1]
            let(x = 1). try { let(x = 2) } catch(e) { Nil }. out(x)@a => [2]
            try { let(x = 1 / 0) } catch(e) { let(x = 5) }. out(x)@a => [5]
            let(x = 1). try { for(x = [5, 0]) { out(5 / x)@a } } catch(e) { out(x)@a } => [1][1]
            for(x = [1, 0, 2]) { try { out(2 / x)@a } catch(e) { out(x)@a } } => [2][0][1]
            try { for(x = 1) { Nil } } catch(e) { out(e.message)@a } => ["`for` needs a list, but got the number 1"]
            let(x = 1). try { let(x = 2). try { let(x = 3 / 0) } catch(e) { out(x)@a. out(1 / 0)@a } } catch(e) { out(x)@a } => [2][1]
            let(e = 1). try { try { out(1 / 0)@a } catch(e) { out(e.x.y)@a } } catch(f) { out(e)@a } => [1]
            newloc(x). out(slice(x, 0, 1), len(x))@a => ["~",33]
            """)
    void aNameHasItsLatestValue(String process, String tuples) {
        assertThat(Programs.written(process).stream().map(Json::writeTuple).collect(Collectors.joining()))
                .isEqualTo(tuples);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "if inp(!x)@a then Nil else out(x)@b",
                "if in(!x)@a within 1s then Nil else out(x)@b",
                "{ if true then let(x = 1) }. out(x)@a",
                "{ if true then let(x = 1) else if true then Nil else let(x = 2) }. out(x)@a",
                "atomic { if inp(!x)@a then Nil }. out(x)@b",
                "for(x = [1]) { Nil }. out(x)@a",
                "for(y = [1]) { let(x = y) }. out(x)@a",
                "try { let(x = 1) } catch(e) { out(x)@a }",
                "try { let(x = 1) } catch(e) { Nil }. out(x)@a",
                "try { Nil } catch(x) { Nil }. out(x)@a",
                "eval(let(x = 1))@a. out(x)@a",
                "sleep(1). (let(x = 1) | out(x)@a)",
                "let(x = 1) | out(x)@a",
                "proc P() { out(x)@a } let(x = 1). P()",
                "let(x = x)",
                "in(x, !x)@a",
            })
    void aNameIsNotBoundHere(String process) {
        Diagnostic error = Programs.onlyError(Programs.SPACES + process);
        assertThat(error.message()).contains("`x`");
        assertThat(process.charAt(error.column() - 1)).isEqualTo('x');
    }
}
