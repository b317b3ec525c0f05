package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs each folder of {@code examples} with the commands that their index gives for it. */
@SystemTest
@Order(2)
class ExamplesTest {
    static List<String> examples() throws IOException {
        try (Stream<Path> entries = Files.list(Checkout.EXAMPLES)) {
            return entries.filter(Files::isDirectory)
                    .map(folder -> folder.getFileName().toString())
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @MethodSource("examples")
    void printsItsExpectedOutputAndNoWarning(String example, Workspace work) throws Exception {
        Checkout checkout = new Checkout(work);
        List<String> commands = commandsFor(example);
        assertThat(commands).as("commands in examples/README.md").isNotEmpty();

        List<String> printed = new ArrayList<>();
        for (String command : commands) {
            Result result = checkout.run(command).succeeds();
            assertThat(result.err()).doesNotContainIgnoringCase("warning");
            printed.addAll(result.lines());
        }

        // The language leaves the order of independent instances open.
        assertThat(printed).containsExactlyInAnyOrderElementsOf(outputOf(example));
    }

    @ParameterizedTest
    @MethodSource("examples")
    void passesItsTests(String example, Workspace work) {
        work.klaimAlone(
                        "test",
                        Checkout.EXAMPLES.resolve(example).toAbsolutePath().toString())
                .succeeds();
    }

    @Test
    @Slow
    void allPassTheirTestsWithACrashAtEveryCommit(Workspace work) {
        work.klaimAlone("test --crash", Checkout.EXAMPLES.toAbsolutePath().toString())
                .succeeds();
    }

    /** The block that follows the example's commands. */
    static List<String> outputOf(String example) throws IOException {
        List<String> blocks = Page.read("../examples/README.md").blocks("(?:sh|jsonl)");
        return IntStream.range(1, blocks.size())
                .filter(i -> blocks.get(i - 1).contains("examples/" + example + "/"))
                .mapToObj(blocks::get)
                .flatMap(String::lines)
                .toList();
    }

    static List<String> commandsFor(String example) throws IOException {
        return Page.read("../examples/README.md").blocks("sh").stream()
                .filter(block -> block.contains("examples/" + example + "/"))
                .flatMap(block -> block.replace("\\\n", "").lines())
                .toList();
    }
}
