package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;

/** The project's root as a reader of the manual finds it: {@code ./klaim}, the examples, and no store yet. */
final class Checkout {
    static final Path EXAMPLES = Path.of("../examples");

    private static final Pattern WORD = Pattern.compile("'([^']*)'|\\S+");

    private final Workspace work;

    Checkout(Workspace work) throws IOException {
        this.work = work;
        FileUtils.copyDirectory(
                EXAMPLES.toFile(), work.folder().resolve("examples").toFile());
    }

    /** Runs a {@code ./klaim} command line. Of the shell's syntax it may use only single quotes around a whole word. */
    Result run(String line) throws InterruptedException {
        List<String> words = WORD.matcher(line)
                .results()
                .map(word -> word.group(1) == null ? word.group() : word.group(1))
                .toList();
        assertThat(words).as(line).startsWith("./klaim");
        // The workspace splits its command at spaces, so a word that holds one starts the arguments passed as they are.
        int plain = (int) words.stream().takeWhile(word -> !word.contains(" ")).count();
        String command = String.join(" ", words.subList(1, plain));
        String[] more = words.subList(plain, words.size()).toArray(String[]::new);
        return words.contains("--crash-at") ? work.spawn(command, more).result() : work.klaim(command, more);
    }
}
