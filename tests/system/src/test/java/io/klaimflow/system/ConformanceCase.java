package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Json;
import io.klaimflow.system.harness.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A program whose comments say what to load and what must come out. TUPLES is a JSON list of tuples.
 *
 * <pre>
 * // given SPACE: TUPLES           loaded before the run
 * // expect SPACE: TUPLES          all of the space afterwards, in any order
 * // expect ordered SPACE: TUPLES  in this order
 * // expect dead = N               dead letters in the store; by default, no new ones
 * // expect waiting = N            by default 0
 * // expect held = N               by default 0
 * // restart                       what follows is about a further run
 * // error LINE:COLUMN             the program is refused, with this place
 * </pre>
 */
record ConformanceCase(String name, String text) {
    private static final Path FOLDER = Path.of("src/test/resources/conformance");
    private static final Pattern GIVEN = Pattern.compile("(?m)^// given (\\w+): (.*)$");
    private static final Pattern EXPECT = Pattern.compile("(?m)^// expect (ordered )?(\\w+): (.*)$");
    private static final Pattern ERROR = Pattern.compile("(?m)^// error (\\d+:\\d+)");
    private static final Pattern LOCALITY = Pattern.compile("newloc\\s*\\(\\s*(\\w+)\\s*:");

    private static final Pattern SELECTED = Pattern.compile("(?:select|or)\\s*\\{\\s*(?:in|read)\\([^@]*@(\\w+)");

    static List<ConformanceCase> all() throws IOException {
        List<ConformanceCase> cases = new ArrayList<>();
        try (Stream<Path> files = Files.walk(FOLDER)) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                cases.add(new ConformanceCase(file.getFileName().toString(), Files.readString(file)));
            }
        }
        return cases;
    }

    /** Where the program is wrong, if it is. */
    Optional<String> errorPlace() {
        return ERROR.matcher(text)
                .results()
                .map(match -> name + ":" + match.group(1))
                .findFirst();
    }

    List<String> localities() {
        return LOCALITY.matcher(text).results().map(match -> match.group(1)).toList();
    }

    /** Those that a {@code select} waits at, which must be in one database. */
    List<String> selected() {
        return SELECTED.matcher(text).results().map(match -> match.group(1)).toList();
    }

    /** Whether its result depends on the order of tuples that have no key, which lanes give up. */
    boolean needsOneLane() {
        return Set.of("looks-into-own-source.klaim", "read-modify-write.klaim").contains(name);
    }

    /** Whether, across databases, it leaves one and comes back to add there. The language promises no order for that. */
    boolean addsOnASecondVisit() {
        return name.equals("only-a-missing-tuple-pauses.klaim");
    }

    /** Runs the program with these flags, and checks each run's outcome. Order is promised for one lane only. */
    void check(Workspace work, String flags) {
        check(work, flags, !flags.contains("--lanes"));
    }

    void check(Workspace work, String flags, boolean orderHolds) {
        assertThat(EXPECT.matcher(text).find()).as("the case expects something").isTrue();
        work.write(name, text);
        int deadBefore = 0;
        for (String phase : text.split("(?m)^// restart$", -1)) {
            int dead = expectedCount(phase, "dead").orElse(deadBefore);
            work.klaim("run " + name + " --drain " + flags + loadFlags(work, phase))
                    .exits(dead > deadBefore ? 3 : 0);
            deadBefore = dead;

            EXPECT.matcher(phase).results().forEach(expect -> checkSpace(work, expect, orderHolds));
            JsonNode status = work.status();
            assertThat(status.required("dead").asInt()).as("dead letters").isEqualTo(dead);
            assertThat(status.required("waiting").asInt())
                    .as("waiting instances")
                    .isEqualTo(expectedCount(phase, "waiting").orElse(0));
            assertThat(status.required("held").asInt())
                    .as("held tuples")
                    .isEqualTo(expectedCount(phase, "held").orElse(0));
            if (dead == 0 && status.required("waiting").asInt() == 0) {
                work.assertNoWorkIsStored();
            }
        }
    }

    private static String loadFlags(Workspace work, String phase) {
        StringBuilder flags = new StringBuilder();
        for (MatchResult given : GIVEN.matcher(phase).results().toList()) {
            String lines = Json.parse(given.group(2))
                    .valueStream()
                    .map(tuple -> tuple + "\n")
                    .collect(Collectors.joining());
            flags.append(" --load ")
                    .append(given.group(1))
                    .append('=')
                    .append(work.write("given" + given.start() + ".jsonl", lines));
        }
        return flags.toString();
    }

    private static void checkSpace(Workspace work, MatchResult expect, boolean orderHolds) {
        String space = expect.group(2);
        List<String> wanted =
                Json.parse(expect.group(3)).valueStream().map(Json::canonical).toList();
        List<String> found =
                work.get(space).stream().map(Json::parse).map(Json::canonical).toList();
        if (orderHolds && expect.group(1) != null) {
            assertThat(found).as(space).containsExactlyElementsOf(wanted);
        } else {
            assertThat(found).as(space).containsExactlyInAnyOrderElementsOf(wanted);
        }
    }

    private static Optional<Integer> expectedCount(String phase, String what) {
        return Pattern.compile("(?m)^// expect " + what + " = (\\d+)$")
                .matcher(phase)
                .results()
                .map(match -> Integer.valueOf(match.group(1)))
                .findFirst();
    }

    @Override
    public String toString() {
        return name;
    }
}
