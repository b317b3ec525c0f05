package io.klaimflow.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.klaimflow.system.harness.Child;
import io.klaimflow.system.harness.Result;
import io.klaimflow.system.harness.SystemTest;
import io.klaimflow.system.harness.Workspace;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Three tuples and a fault at the second, as in docs/worked-example.md. */
@SystemTest
class WorkedExampleTest {
    private static final String RUN = FirstField.DRAIN + "--no-fuse ";

    private final Workspace work;

    WorkedExampleTest(Workspace work) {
        this.work = work;
        FirstField.write(work);
    }

    private void putThreeTuples() {
        work.put("main", "[\"a\", 1]", "[\"b\", 2]", "[\"c\", 3]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    void aRunAfterACrashResumesInsideTheBatch(String engine) throws Exception {
        String run = RUN + "--checkpoint tuple --trace --engine " + engine;
        putThreeTuples();

        work.spawn(run + " --crash-at 4:2").result().exits(Child.KILLED);

        assertThat(work.get("main")).isEmpty();
        assertThat(work.get("s1")).containsExactly("[\"a\"]");
        assertThat(progressOfOut()).isEqualTo("txid 1, done 1");

        Result second = work.klaim(run).succeeds();

        assertThat(second.err()).contains("skipped");

        assertThat(work.get("s1")).containsExactly("[\"a\"]", "[\"b\"]", "[\"c\"]");
        assertThat(progressOfOut()).isEqualTo("txid 1, done 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"direct", "storm"})
    void aFailedBatchIsReplayedInTheSameRun(String engine) {
        putThreeTuples();

        Result run = work.klaim(RUN + "--checkpoint tuple --trace --fail-at 4:2 --engine " + engine)
                .succeeds();

        assertThat(run.err()).containsSubsequence("failed", "skipped", "done");

        assertThat(work.get("s1")).containsExactly("[\"a\"]", "[\"b\"]", "[\"c\"]");
        assertThat(progressOfOut()).isEqualTo("txid 1, done 3");
    }

    @ParameterizedTest
    @CsvSource({
        "exactly-once,  tuple, 1, 3, 0",
        "exactly-once,  batch, 0, 3, 0",
        "at-least-once, tuple, 2, 4, 0",
        "at-least-once, batch, 3, 6, 0",
        "at-most-once,  tuple, 1, 2, 1",
        "at-most-once,  batch, 0, 0, 3"
    })
    void aCrashInTheCriticalZoneDoesWhatTheGuaranteeSays(
            String guarantee, String checkpoint, int afterCrash, int afterRecovery, int inDoubt) throws Exception {
        String run = RUN + "--guarantee " + guarantee + " --checkpoint " + checkpoint;
        putThreeTuples();

        work.spawn(run + " --crash-at 4:2:zone").result().exits(Child.KILLED);
        assertThat(work.get("s1")).hasSize(afterCrash);

        work.klaim(run).exits(inDoubt > 0 ? 3 : 0);
        assertThat(work.get("s1")).hasSize(afterRecovery);
        assertThat(work.status().required("dead").asInt()).isEqualTo(inDoubt);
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
