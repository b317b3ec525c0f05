package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.code.Program;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A process that runs once is known by its id, so a needless change of id repeats its effects. */
class IdsTest {
    private static final String PROCESS = "let(x = 1000). if x > 1 + 2 * 3 then out(x, \"é\")@a";

    private static List<String> ids(String processes) {
        return Programs.compiled(Programs.SPACES + processes).processes().stream()
                .map(Program.TopLevel::id)
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "let(x=1000).if x>1+2*3 then out(x,\"é\")@a",
                "// note\r\nlet(x = 1000). /* note */\n\tif x > 1 + 2 * 3 then out(x, \"é\")@a // allow",
                "(let(x = (1000)). (if (x > (1 + (2 * 3))) then (out(x, \"é\")@a)))",
                "let(x = 1s). if x > 1.0 + 2 * 3 then out(x, \"\\u00e9\")@a. Nil else nil",
                "out(1)@b | " + PROCESS + " | in(!y)@b",
                "newloc(c : sql). proc P() { out(1)@c } " + PROCESS,
            })
    void layoutCommentsAndNeighboursChangeNothing(String variant) {
        assertThat(ids(variant)).containsAll(ids(PROCESS));
    }

    @Test
    void editingACalledProcChangesNothing() {
        assertThat(ids("proc P() { out(1)@a } P()")).isEqualTo(ids("proc P() { out(2)@b } P()"));
    }

    @Test
    void equalProcessesAreNumbered() {
        String id = ids(PROCESS).get(0);
        assertThat(ids(PROCESS + " | out(1)@a | " + PROCESS)).startsWith(id).endsWith(id + "-2");
    }

    @Test
    void everyChangeOfMeaningChangesTheId() {
        Stream<String> processes = """
                out(1)@a; out(1)@b; out("1")@a; out(1, 2)@a; out([1, 2])@a; out([1], 2)@a; out(1, [2])@a; out(a)@a
                out(1 - 2 - 3)@a; out(1 - (2 - 3))@a; out({x: 1})@a; out({y: 1})@a; out("1 2")@a; out(abs(1))@a; out(ceil(1))@a
                in(1)@a; read(1)@a; inall(1)@a; readall(1)@a; in(_)@a; in(!x)@a; in(!y)@a; in(!x:int)@a; sleep(1); sleep(2)
                let(x = [1]); each(x = [1]); for(x = [1]) { Nil }; newloc(x); eval(out(1)@a)@a; eval(out(1)@a)@b
                { out(1)@a }; atomic { out(1)@a }; try { out(1)@a } catch(e) { Nil }; try { Nil } catch(e) { out(1)@a }
                atomic { out(1)@a }. out(2)@a; atomic { out(1)@a. out(2)@a }; out(1)@a. out(2)@a; out(2)@a. out(1)@a
                if inp(1)@a then Nil; if readp(1)@a then Nil; if in(1)@a within 1s then Nil; if in(1)@a within 2s then Nil
                if true then if false then Nil else out(1)@a; if true then (if false then Nil) else out(1)@a
                sleep(1). (out(1)@a | out(2)@a); sleep(1). out(1)@a. out(2)@a
                """.lines().flatMap(line -> Stream.of(line.split("; ")));
        assertThat(processes.map(process -> ids(process).get(0))).doesNotHaveDuplicates();
    }

    @Test
    void idsArePartOfTheStorageFormat() {
        assertThat(ids("""
                proc P(n) { Nil }
                in(!x:int, _, "k")@a. let(y = {f: [x, -x, not true]}.f[0]). each(z = range(0, y)). newloc(r).
                try { atomic { for(i = [1]) { out(i)@r } } } catch(e) { sleep(1s) }. eval(P(self) | Nil)@b.
                if read(if z > 1 then 1 else 2)@b within 5s then Nil else if inp(1)@b then { inall(!v)@b }
                """)).containsExactly("f03c09b9d1fe2eaa");
    }
}
