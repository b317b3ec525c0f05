package io.klaimflow.lang;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.lang.code.Program;
import io.klaimflow.lang.code.Schedule;
import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Terminals;
import io.klaimflow.lang.value.Value;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Damaged texts give a result or a diagnostic, never an exception or a hang. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FuzzTest {
    private static final int ROUNDS = Integer.getInteger("fuzz.rounds", 5_000);
    private static final Pattern TOKEN = Pattern.compile("\"[^\"]*\"|\\w+|\\s+|.");
    private static final List<String> NOISE =
            List.of(("( ) { } [ ] . , | @ ! : = == - _ \" \\ \\u /* */ // \r \n \t \0 \ud83d 😀 \uFEFF é 1e9999 "
                            + "1e99999 0.5 5s x self Nil if then else in inp out let each eval for try catch atomic within newloc proc not now()")
                    .split(" "));

    private final Random random = new Random(Long.getLong("fuzz.seed", 1));

    private String damaged(List<String> texts) {
        String text = texts.get(random.nextInt(texts.size()));
        List<String> tokens =
                TOKEN.matcher(text).results().map(MatchResult::group).collect(Collectors.toCollection(ArrayList::new));
        for (int edits = 1 + random.nextInt(3); edits > 0 && !tokens.isEmpty(); edits--) {
            int at = random.nextInt(tokens.size());
            switch (random.nextInt(8)) {
                case 0, 1 -> tokens.remove(at);
                case 2, 3 -> tokens.add(at, NOISE.get(random.nextInt(NOISE.size())));
                case 4 -> tokens.set(at, NOISE.get(random.nextInt(NOISE.size())));
                case 5, 6 -> tokens.set(at, tokens.get(random.nextInt(tokens.size())));
                default -> tokens.subList(at, tokens.size()).clear();
            }
        }
        return String.join("", tokens);
    }

    @Test
    void programs() {
        String kinds = DiagnosticsTest.LOCALITIES
                + "in(!id)@jobs. read(id, !p)@prices. out(p)@pay. in(200, _)@pay | in(!t)@tick. out(null, t)@topic";
        List<String> corpus = Stream.concat(Corpus.programs().stream(), Collections.nCopies(4, kinds).stream())
                .map(text -> text.replaceAll("(?m)^//.*\n", ""))
                .toList();
        int compiled = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String text = damaged(corpus);
            Compilation compilation = Klaim.compile(text);
            compilation.diagnostics().forEach(diagnostic -> assertWellFormed(diagnostic, text));
            Program program = compilation.program();
            if (program == null) {
                assertThat(compilation.diagnostics()).as(text).isNotEmpty();
            } else {
                compiled++;
                assertThat(program.steps()).as(text).extracting(Step::position).doesNotHaveDuplicates();
                assertThat(Klaim.load(program.text()).processes()).isEqualTo(program.processes());
            }
        }
        assertThat(compiled).isBetween(ROUNDS / 100, ROUNDS / 2);
    }

    @Test
    void templates() {
        List<String> corpus = List.of(
                "(_, \"paid\", !n:int)", "(-1.5e3 * 2s, [1, {a: null}][1].a, if not true then 1 else len(\"é\"))");
        int accepted = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String text = damaged(corpus);
            try {
                assertThat(Klaim.pattern(text).shape().rules()).isNotEmpty();
                accepted++;
            } catch (Rejected rejected) {
                assertWellFormed(rejected.diagnostic(), text);
            }
        }
        assertThat(accepted).isBetween(ROUNDS / 100, ROUNDS / 2);
    }

    @Test
    void schedules() {
        List<String> corpus = List.of("*/15 8-17 1,15 JAN-JUN/2 MON-FRI", "30 0 2 29 2 *", "0 0 31 * 0-7/3");
        int accepted = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String text = damaged(corpus);
            try {
                assertThat(Schedule.of(text, "Europe/Copenhagen").nextAfter(0).orElseThrow())
                        .as(text)
                        .isPositive();
                accepted++;
            } catch (Failure failure) {
                assertThat(failure.reason()).contains("schedule");
            }
        }
        assertThat(accepted).isBetween(ROUNDS / 100, ROUNDS / 2);
    }

    @Test
    void json() {
        List<String> corpus = List.of("[1, -2.50e3, \"a\\n\\u00e9\", {\"k\": [true, null], \"\": {}}]");
        int accepted = 0;
        for (int round = 0; round < ROUNDS; round++) {
            String text = damaged(corpus);
            try {
                Value value = Json.parse(text);
                assertThat(Json.parse(Json.write(value))).isEqualTo(value);
                accepted++;
            } catch (Failure failure) {
                assertThat(failure.reason()).doesNotContain("jackson", "Feature", "Source:", "\n");
            }
        }
        assertThat(accepted).isBetween(ROUNDS / 100, ROUNDS / 2);
    }

    private static void assertWellFormed(Diagnostic diagnostic, String text) {
        assertThat(diagnostic.hint()).as(text).isNotBlank();
        assertThat(diagnostic.render("p.klaim", text).lines())
                .as(text)
                .hasSize(4)
                .allMatch(line -> line.codePoints().noneMatch(Terminals::isHarmful));
    }
}
