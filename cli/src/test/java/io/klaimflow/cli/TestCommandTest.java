package io.klaimflow.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.cli.output.ExitStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

class TestCommandTest extends CommandTest {
    private static final String DOUBLES = "newloc(a : sql). newloc(b : sql).\nin(!n)@a. out(2 * n)@b\n";

    @Test
    void runsTheTestsOfAFolderAndWritesWellFormedXml() throws Exception {
        write("p.klaim", DOUBLES);
        write("p.test.klaim", "test \"doubles\" { out(1)@a. in(2)@b }");
        write("more/deep/q.klaim", DOUBLES);
        write(
                "more/deep/q.test.klaim",
                "\ntest \"<a> & \\\"b\\\" ]]>\\u001b\\uffff\\n\" { fail(\"\\u001b[2J</failure>\\ufffe\") }");
        write(".hidden/r.test.klaim", "no tests");

        Result result = klaim("test", "--junit", "out/results.xml").expect(ExitStatus.FAILED);

        assertThat(result.out())
                .contains(
                        "more/deep/q.test.klaim\n  FAILED  <a>",
                        "    more/deep/q.test.klaim:2: error: ",
                        "p.test.klaim\n  ok      doubles\n")
                .endsWith("1 test passed, 1 failed.\n")
                .doesNotContain("\u001b");
        Document xml = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(folder.resolve("out/results.xml").toFile());
        assertThat(xml.getDocumentElement().getAttribute("tests")).isEqualTo("2");
        assertThat(xml.getDocumentElement().getAttribute("failures")).isEqualTo("1");
        assertThat(((Element) xml.getElementsByTagName("testcase").item(0)).getAttribute("name"))
                .startsWith("<a> & \"b\" ]]>");
        assertThat(xml.getElementsByTagName("failure").item(0).getTextContent()).contains("[2J</failure>");
        assertThat(folder.resolve("klaim.db")).doesNotExist();

        assertThat(ok("test", "p.klaim", "./p.test.klaim").out()).endsWith("1 test passed.\n");
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            test empty                       => there is no file named *.test.klaim in empty
            test notes.txt                   => notes.txt is neither a folder nor
            test none.test.klaim             => cannot read none.test.klaim: no such file
            test lone.test.klaim             => lone.test.klaim tests the program lone.klaim beside it, which cannot be read: no such file
            check lone.test.klaim            => tests the program lone.klaim
            test p.test.klaim                => p.test.klaim:1:19: error: there is no locality `c`
            check p.test.klaim               => p.test.klaim:1:19: error
            run p.test.klaim                 => `klaim test` runs them
            test --junit p.test.klaim        => --junit would overwrite p.test.klaim
            test p.test.klaim --junit empty  => cannot write empty
            """)
    void refuses(String command, String message) throws IOException {
        write("empty/notes.txt", "");
        write("lone.test.klaim", "test \"t\" { Nil }");
        write("p.klaim", DOUBLES);
        write("p.test.klaim", "test \"t\" { out(1)@c }");
        assertThat(refused(command.split(" ", -1))).contains(message);
    }

    @Test
    void thePageShowsWhatItsExamplePrints() throws IOException {
        String page = Files.readString(Path.of("../docs/testing.md"));
        for (MatchResult block : Pattern.compile("(?ms)^```klaim\n(// (\\S+)\n.*?)^```$")
                .matcher(page)
                .results()
                .toList()) {
            write(block.group(2), block.group(1));
        }
        ok("check", "orders.test.klaim");
        assertThat(page)
                .contains("$ klaim test\n"
                        + klaim("test").expect(ExitStatus.FAILED).out() + "```");
    }
}
