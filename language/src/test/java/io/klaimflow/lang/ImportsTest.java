package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.klaimflow.lang.code.Op;
import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ImportsTest {
    /** A file among others in memory. */
    record InMemory(String identity, Map<String, String> files) implements SourceFile {
        @Override
        public String text() {
            return Objects.requireNonNull(files.get(identity));
        }

        @Override
        public SourceFile resolve(String path) {
            String name = SourceLoader.sibling(identity, path);
            if (!files.containsKey(name)) {
                throw new Failure("no such file");
            }
            return new InMemory(name, files);
        }
    }

    /** @param others names and texts in turn */
    private static Compilation compile(String main, String... others) {
        Map<String, String> files = new HashMap<>(Map.of("p.klaim", main));
        for (int i = 0; i < others.length; i += 2) {
            files.put(others[i], others[i + 1]);
        }
        return Klaim.compile(new InMemory("p.klaim", files));
    }

    private static String rendered(Compilation compilation) {
        return compilation.diagnostics().stream()
                .map(found -> found.render("app/p.klaim", compilation.text()))
                .collect(Collectors.joining("\n"));
    }

    private static Program program(Compilation compilation) {
        return Objects.requireNonNull(compilation.program(), () -> rendered(compilation));
    }

    @Test
    void theStoredTextHoldsEachFileOnceAndLoadsWithoutThem() {
        Program program = program(compile(
                "import(\"lib/a.klaim\"). import(\"./lib/../b.klaim\").\nnewloc(log : sql).\nA(1) // the end",
                "lib/a.klaim",
                "\uFEFFimport(\"../b.klaim\").\r\nnewloc(log : sql).\r\nproc A(x) { out(twice(x))@log. B() }\r",
                "b.klaim",
                "fun twice(x) { 2 * x }\n/*\n#--- imported \"c.klaim\"\n*/ proc B() { out(0)@log }"));

        for (Program each : List.of(program, Klaim.load(program.text()))) {
            assertThat(each.parts()).isEqualTo(program.parts());
            assertThat(each.steps())
                    .extracting(Step::source, step -> each.lineOf(step).toString())
                    .containsExactly(
                            tuple("out(twice(x))@log", "line 3 of lib/a.klaim"),
                            tuple("B()", "line 3 of lib/a.klaim"),
                            tuple("out(0)@log", "line 4 of b.klaim"),
                            tuple("A(1)", "line 3"));
        }
        assertThat(rendered(Klaim.compile(program.text().replace("import(", "//"))))
                .contains("unexpected character `#`");
    }

    @Test
    void aTextWithoutImportsStaysAsItIs() {
        String text = "/*\n#--- imported \"x.klaim\"\n*/ newloc(a : sql). out(1)@a\r\n";
        assertThat(program(compile(text)).text()).isEqualTo(text);
        assertThat(Klaim.load(text).parts()).hasSize(1);
    }

    @Test
    void theWordIsNotReserved() {
        program(compile("proc import(x) { Nil } import(\"lib.klaim\")"));
        program(compile("fun import(x) { {a: true} } if import(\"lib.klaim\").a then Nil"));
        program(compile("proc import(x) { A() } import(\"a.klaim\"). import(1)", "a.klaim", "proc A() { Nil }"));
    }

    @Test
    void anImportedProcHidesAnAction() {
        Program program = program(compile("import(\"a.klaim\"). fail(1)", "a.klaim", "proc fail(x) { Nil }"));
        assertThat(program.steps().get(0).op()).isInstanceOf(Op.Call.class);
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '\'', textBlock = """
            import("none.klaim").     => ''                      => app/p.klaim:1:27: error: cannot import `none.klaim`: no such file
            import("b.klaim")         => ''                      => the form is `import("file.klaim").`
            import(b).                => ''                      => expected a string
            ''                        => import("p.klaim").      => app/a.klaim:1:8: error: cannot import `p.klaim`: that makes a cycle, p.klaim -> a.klaim -> p.klaim
            ''                        => import("a.klaim").      => cycle, a.klaim -> a.klaim
            ''                        => out(1)@a                => app/a.klaim:1:1: error: expected a declaration
            ''                        => proc A() { out(1)@b }   => app/a.klaim:1:19: error: there is no locality `b`
            ''                        => proc A() {              => app/a.klaim:1:11: error: expected a process
            ''                        => test "t" { Nil }        => a test cannot stand here
            proc A() { Nil }          => proc A() { Nil }        => the first is on line 1 of a.klaim
            fun f() { 1 }             => fun f() { 1 }           => app/p.klaim:1:24: error: the fun `f` is declared twice
            newloc(a : sql).          => newloc(a : kafka).      => the locality `a` is declared twice
            newloc(A : sql).          => newloc(a : sql).        => differ only in case
            newloc(a:sql). newloc(a:sql). => newloc(a : sql).    => the locality `a` is declared twice
            /*                        => /* */                   => this comment is never closed
            """)
    void errorsNameTheFile(String declarations, String imported, String message) {
        Compilation compilation = compile("import(\"a.klaim\"). " + declarations + " Nil", "a.klaim", imported);
        assertThat(compilation.program()).isNull();
        assertThat(rendered(compilation)).contains(message);
    }

    @Test
    void allowSilencesOnlyItsOwnFile() {
        Compilation compilation = compile(
                "import(\"a.klaim\"). newloc(a : sql). read(!x)@a // allow",
                "a.klaim",
                "proc A(x) { in(!x)@a }\nproc B(x) { in(!x)@a } // allow");
        assertThat(compilation.diagnostics())
                .extracting(Diagnostic::file, Diagnostic::line)
                .containsExactly(tuple("a.klaim", 1));
    }

    @Test
    void theLimitsAreForAllFilesTogether() {
        String blanks = " ".repeat(600_000);
        assertThat(rendered(compile("import(\"a\"). import(\"b\"). Nil", "a", blanks, "b", blanks)))
                .contains("cannot import `b`: with it the program is larger than the limit of 1 MiB");
        String numbers = "[" + "1e9999,".repeat(500) + "0]";
        assertThat(rendered(
                        compile("import(\"a\"). fun f() { " + numbers + " } Nil", "a", "fun g() { " + numbers + " }")))
                .contains("limit of 8 MiB");
        String[] chain = IntStream.range(0, 300)
                .boxed()
                .flatMap(i -> Stream.of("f" + i, "import(\"f" + (i + 1) + "\")."))
                .toArray(String[]::new);
        assertThat(rendered(compile("import(\"f0\"). Nil", chain))).contains("limit of 200 files");
    }

    @Test
    void aTextThatIsNoFileImportsNothing() {
        assertThat(Programs.onlyError("import(\"a.klaim\"). Nil").message()).contains("not as a file");
    }
}
