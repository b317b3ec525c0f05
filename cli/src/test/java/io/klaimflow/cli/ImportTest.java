package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.cli.output.ExitStatus;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ImportTest extends CommandTest {
    @BeforeEach
    void writeProgram() throws IOException {
        write("app/p.klaim", "import(\"lib/steps.klaim\").\nnewloc(jobs : sql).\nin(!n)@jobs. Work(n)\n");
        write("app/lib/steps.klaim", """
                newloc(go : sql). newloc(done : sql).
                proc Work(n) {
                  let(share = 10 / n).
                  in(n)@go. out(share)@done
                }
                """);
    }

    @Test
    void commandsNameTheFileAndOldWorkDoesNotNeedIt() throws IOException {
        assertThat(ok("plan", "app/p.klaim").out())
                .contains("line 4 of lib/steps.klaim: in(n)@go", "line 3: in(!n)@jobs");
        put("jobs", "[0]\n[5]\n");
        assertThat(klaim("run", "app/p.klaim", "--drain")
                        .expect(ExitStatus.DEAD_LETTERS)
                        .err())
                .contains("1 at line 4 of lib/steps.klaim: in(n)@go");

        Files.delete(folder.resolve("app/lib/steps.klaim"));
        assertThat(ok("dead", "list").out()).contains("p, line 3 of lib/steps.klaim,");
        assertThat(ok("dead", "list", "--json").out()).contains("\"file\":\"lib/steps.klaim\",\"line\":3");
        assertThat(ok("waiting").out()).contains("p, line 4 of lib/steps.klaim: 1 waiting");
        assertThat(ok("waiting", "--json").out()).contains("\"file\":\"lib/steps.klaim\",\"line\":4");

        write("app/p.klaim", "newloc(go : sql). newloc(done : sql). out(5)@go");
        assertThat(ok("run", "app/p.klaim", "--drain", "--print", "done").lines())
                .containsExactly("[2]");
    }

    @Test
    void aFileThatCannotBeReadIsAnErrorAtItsImport() throws IOException {
        Files.write(folder.resolve("app/latin.klaim"), "// caf\u00e9".getBytes(StandardCharsets.ISO_8859_1));
        write("app/large.klaim", " ".repeat((1 << 20) + 1));
        write("app/p.klaim", """
                import("none.klaim").
                import("latin.klaim").
                import("large.klaim").
                import("lib").
                Nil
                """);
        assertThat(refused("check", "app/p.klaim"))
                .contains(
                        "app/p.klaim:1:8: error: cannot import `none.klaim`: no such file",
                        "app/p.klaim:2:8: error: cannot import `latin.klaim`: it is not UTF-8",
                        "app/p.klaim:3:8: error: cannot import `large.klaim`: it is over the limit of 1 MiB",
                        "app/p.klaim:4:8: error: cannot import `lib`: it is not a file");
    }

    @Test
    void aFileThatALinkLeadsToCountsOnce() throws IOException {
        Files.createSymbolicLink(folder.resolve("app/shared"), folder.resolve("app/lib"));
        write("app/p.klaim", "import(\"lib/steps.klaim\"). import(\"shared/steps.klaim\"). Work(1)");
        assertThat(io.klaimflow.api.Program.compile("p", folder.resolve("app/p.klaim"))
                        .text())
                .containsOnlyOnce("proc Work");
    }
}
