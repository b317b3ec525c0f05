package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.FirstField;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.Slow;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Three tuples and a fault at the second, as in docs/worked-example.md. */
@SystemTest
class WorkedExampleTest {
    private static final String RUN = FirstField.DRAIN + "--no-fuse ";
    private static final String LOAD = " --load main=three.jsonl";

    private final Workspace work;
    private final Page page;

    WorkedExampleTest(Workspace work) throws IOException {
        this.work = work;
        page = Page.read("worked-example.md");
        work.write(FirstField.FILE, page.blocks("klaim").get(0));
        work.write("three.jsonl", page.blocks("jsonl").get(0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    void eachCommandPrintsWhatThePageShows(String engine) throws Exception {
        for (Page.Example example : page.examples()) {
            String command = example.command() + (example.command().startsWith("run ") ? " --engine " + engine : "");

            Result result = command.contains("--crash-at")
                    ? work.spawn(command).result().exits(Child.KILLED)
                    : work.klaim(command).succeeds();

            assertThat(withoutTimes(result.out() + result.err())).as(command).isEqualTo(withoutTimes(example.output()));
        }
        assertThat(work.get("s1")).containsExactly("[\"a\"]", "[\"b\"]", "[\"c\"]");
        assertThat(progressOfOut()).isEqualTo("txid 1, done 3");
    }

    private static String withoutTimes(String output) {
        return output.replaceAll("drained in [^:]+:", "drained:");
    }

    /** A fused run has another plan, so it recovers the batch while it takes over. */
    @ParameterizedTest
    @ValueSource(strings = {"--no-fuse", ""})
    @Slow
    void aSecondCrashAfterTheFirstCommitOfARecoverySetsNothingBack(String recoveryFlags) throws Exception {
        String run = FirstField.DRAIN + "--checkpoint tuple " + recoveryFlags;
        work.spawn(RUN + "--checkpoint tuple" + LOAD + " --crash-at 4:2")
                .result()
                .exits(Child.KILLED);
        assertThat(progressOfOut()).isEqualTo("txid 1, done 1");

        work.spawn(run + " --crash-at 4:2").result().exits(Child.KILLED);
        assertThat(progressOfOut()).isEqualTo("txid 1, done 2");

        work.klaim(run).succeeds();
        assertThat(work.get("s1")).containsExactly("[\"a\"]", "[\"b\"]", "[\"c\"]");
    }

    /** How many tuples {@code s1} holds after a fault between the two writes, and after the recovery from it. */
    record Zone(String guarantee, String checkpoint, int afterFault, int afterRecovery, int inDoubt) {
        String run() {
            return RUN + "--guarantee " + guarantee + " --checkpoint " + checkpoint;
        }
    }

    static List<Zone> zones() {
        return List.of(
                new Zone("exactly-once", "tuple", 1, 3, 0),
                new Zone("exactly-once", "batch", 0, 3, 0),
                new Zone("at-least-once", "tuple", 2, 4, 0),
                new Zone("at-least-once", "batch", 3, 6, 0),
                new Zone("at-most-once", "tuple", 1, 2, 1),
                new Zone("at-most-once", "batch", 0, 0, 3));
    }

    @ParameterizedTest
    @MethodSource("zones")
    @Slow
    void aCrashInTheCriticalZoneDoesWhatTheGuaranteeSays(Zone zone) throws Exception {
        work.spawn(zone.run() + LOAD + " --crash-at 4:2:zone").result().exits(Child.KILLED);
        assertThat(work.get("s1")).hasSize(zone.afterFault());

        assertRecovered(zone, work.klaim(zone.run()));
        assertThat(page.text())
                .contains("| `%s` | `%s` | %d | %d | %d |"
                        .formatted(
                                zone.guarantee(),
                                zone.checkpoint(),
                                zone.afterFault(),
                                zone.afterRecovery(),
                                zone.inDoubt()));
    }

    @ParameterizedTest
    @MethodSource("zones")
    @Slow
    void stormsReplayAfterAFailureInTheCriticalZoneEndsTheSame(Zone zone) {
        assertRecovered(zone, work.klaim(zone.run() + LOAD + " --fail-at 4:2:zone --engine storm"));
    }

    private void assertRecovered(Zone zone, Result recovery) {
        recovery.exits(zone.inDoubt() > 0 ? 3 : 0);
        assertThat(work.get("s1")).hasSize(zone.afterRecovery());
        assertThat(work.klaim("dead list --json").succeeds().json())
                .hasSize(zone.inDoubt())
                .allMatch(letter -> letter.required("in_doubt").asBoolean());
    }

    private String progressOfOut() {
        List<JsonNode> stages = work.status()
                .required("stages")
                .valueStream()
                .filter(stage -> stage.required("lines").toString().equals("[4]")
                        && stage.required("txid").asLong() > 0)
                .toList();
        assertThat(stages).hasSize(1);
        return "txid " + stages.get(0).required("txid") + ", done "
                + stages.get(0).required("done");
    }
}
