package io.klaimflow.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TestFileTest {
    @TempDir
    Path folder;

    private TestFile compile(String program, String tests) throws IOException {
        Files.writeString(folder.resolve("p.klaim"), program);
        return TestFile.compile(Files.writeString(folder.resolve("p.test.klaim"), tests));
    }

    @Test
    void aTestThatFailsThrowsItsReport() throws IOException {
        TestFile file = compile("newloc(a : sql). out(1)@a", """
                test "passes" { in(1)@a }
                test "fails" { in(2)@a }
                """);

        assertThat(file.tests()).extracting(TestFile.Case::name).containsExactly("passes", "fails");
        file.tests().get(0).run();
        assertThatThrownBy(file.tests().get(1)::runWithCrashes)
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("p.test.klaim:2: the test waits at in(2)@a");
    }

    @Test
    void anErrorInTheProgramNamesItsFile() {
        assertThatThrownBy(() -> compile("\nout(1)@a", "test \"t\" { Nil }"))
                .hasMessageStartingWith(folder.resolve("p.klaim") + ":2:8: error")
                .isInstanceOfSatisfying(
                        CompileException.class,
                        e -> assertThat(e.errors().get(0).importedFile()).contains("p.klaim"));
    }
}
