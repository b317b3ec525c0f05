package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the recipes of the cookbook as a reader would. */
@SystemTest
class PatternsTest {
    private static List<String> blocks() throws IOException {
        return Page.read("patterns.md").blocks("klaim");
    }

    private static String fileOf(String block) {
        return block.lines().findFirst().orElseThrow().substring("// ".length());
    }

    static Stream<String> programs() throws IOException {
        return blocks().stream().map(PatternsTest::fileOf).filter(file -> !file.contains(".test."));
    }

    @ParameterizedTest
    @MethodSource("programs")
    void eachRecipePassesItsTestsAndDrawsNoWarning(String program, Workspace work) throws IOException {
        blocks().forEach(block -> work.write(fileOf(block), block));

        Result result = work.klaimAlone("test " + program.replace(".klaim", ".test.klaim"))
                .succeeds();

        assertThat(result.err()).doesNotContain("warning");
    }
}
