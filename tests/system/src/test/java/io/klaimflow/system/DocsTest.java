package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Follows pages of the manual from top to bottom, as a reader would. A page joins by being listed below.
 *
 * <ul>
 *   <li>A {@code klaim} or {@code toml} block whose first line is a comment with only a file's name is saved as that file.
 *   <li>In a {@code console} block each {@code $ ./klaim ...} must print the lines below it, times aside. It must
 *       succeed, unless {@code $ echo $?} follows and shows its status.
 * </ul>
 */
@SystemTest
class DocsTest {
    private static final Pattern FILE_NAME = Pattern.compile("(?://|#) (\\S+\\.\\w+)\n");
    private static final Pattern ELAPSED = Pattern.compile("(?<=drained in )[^:]+|\\d[\\d.ms ]*(?= ago)");
    private static final String OUTPUT = "(?:(?!\\$ ).*\n)*";
    private static final Pattern COMMAND =
            Pattern.compile("(?m)^\\$ (.*)\n(" + OUTPUT + ")(?:\\$ echo \\$\\?\n(\\d+)\n)?");

    private final Workspace work;
    private final Checkout checkout;

    DocsTest(Workspace work) throws IOException {
        this.work = work;
        checkout = new Checkout(work);
    }

    @ParameterizedTest
    @ValueSource(strings = {"../README.md", "tutorial.md", "language.md"})
    void eachCommandPrintsWhatThePageShows(String page) throws Exception {
        int commands = 0;
        for (String block : Page.read(page).blocks("(?:klaim|toml|console)")) {
            Matcher file = FILE_NAME.matcher(block);
            if (file.lookingAt()) {
                work.write(file.group(1), block);
            }
            for (MatchResult command : COMMAND.matcher(block).results().toList()) {
                check(command);
                commands++;
            }
        }
        assertThat(commands).isPositive();
    }

    @Test
    void theFirstCommandPrintsTheSameWhenRunAgain() throws Exception {
        String block = Page.read("../README.md").blocks("console").get(0);
        MatchResult first = COMMAND.matcher(block).results().findFirst().orElseThrow();

        check(first);
        check(first);
    }

    private void check(MatchResult command) throws IOException, InterruptedException {
        String line = command.group(1);
        Result result = checkout.run(line).exits(command.group(3) == null ? 0 : Integer.parseInt(command.group(3)));

        // A page shows the two streams merged, and the workspace keeps them apart.
        List<String> data = comparable(result.out());
        List<String> shownData = new ArrayList<>();
        List<String> shownMessages = new ArrayList<>();
        comparable(command.group(2)).forEach(shown -> (data.contains(shown) ? shownData : shownMessages).add(shown));
        assertThat(data).as(line).isEqualTo(shownData);
        assertThat(comparable(result.err())).as(line).isEqualTo(shownMessages);
    }

    private static List<String> comparable(String output) {
        return ELAPSED.matcher(output)
                .replaceAll("some time")
                .lines()
                .map(String::stripTrailing)
                .toList();
    }
}
