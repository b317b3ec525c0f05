package io.klaimflow.runtime.protocol.restore;

import static org.assertj.core.api.Assertions.assertThat;

import io.klaimflow.runtime.error.Gap;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.store.Ledger;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The lane is source, middle, last. Unless a case says otherwise, batches up to 3 are retired and batch 5 is the newest. */
class DiagnosisTest {
    private static final long TOKEN = 7;

    private static Ledger.Stream stream(long epoch, Ledger.Phase phase, long txid, long retired) {
        return new Ledger.Stream("s", "p", "f", 0, "plan", epoch, phase, txid, TOKEN, 1, retired, TOKEN);
    }

    private static Ledger.Progress row(String stage, long epoch, long txid) {
        return new Ledger.Progress("s", stage, "p", "source", epoch, txid, TOKEN, 0, 0, 0, TOKEN);
    }

    /** A stage is its txid, and then any of: p for pruned, t for another token, m for a missing row. */
    private static Snapshot.StageState stage(String name, String spelled, long retired) {
        return new Snapshot.StageState(
                name,
                row(name, 1, Character.digit(spelled.charAt(0), 10)),
                !spelled.contains("m"),
                spelled.contains("p"),
                OptionalLong.of(spelled.contains("t") ? TOKEN + 1 : TOKEN),
                row(name, 1, retired));
    }

    private static Snapshot.LaneState lane(long retired, long retiredLater, String middle, String last) {
        return new Snapshot.LaneState(
                "source",
                stream(1, Ledger.Phase.OPEN, 5, retired),
                List.of(stage("middle", middle, retired), stage("last", last, retired)),
                stream(1, Ledger.Phase.OPEN, 5, retiredLater));
    }

    private static void assertDiagnosis(Snapshot snapshot, String blamed, String remedies) {
        List<Finding> findings = Diagnosis.of(snapshot);
        assertThat(Diagnosis.blame(findings).map(Gap::store).orElse("nobody")).isEqualTo(blamed);
        assertThat(findings.stream()
                        .flatMap(finding -> finding.remedies().stream())
                        .map(DiagnosisTest::spell)
                        .collect(Collectors.joining(", ")))
                .isEqualTo(remedies);
    }

    private static String spell(Finding.Remedy remedy) {
        if (remedy instanceof Finding.ResetProgress reset) {
            assertThat(reset.row().stage()).isEqualTo(reset.store());
            return reset.store() + " to " + reset.row().txid();
        } else if (remedy instanceof Finding.CreateProgress create) {
            return "create in " + create.store();
        } else if (remedy instanceof Finding.DropProgress drop) {
            return "drop in " + drop.store();
        } else if (remedy instanceof Finding.RaiseGeneration raise) {
            return raise.store() + " to generation " + raise.generation();
        } else if (remedy instanceof Finding.RecordAccepted accepted) {
            return accepted.store() + " accepts: " + accepted.cause();
        }
        return "forget " + ((Finding.ForgetMark) remedy).writer();
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            all is well                               | 3 | 3 | 5  | 4  | nobody | ''
            retired and pruned while it was read      | 3 | 4 | 5p | 4  | nobody | ''
            the last store is behind what is retired  | 3 | 3 | 5  | 2  | last   | last to 3
            the middle is behind what is retired      | 3 | 3 | 2  | 3  | middle | last to 3, middle to 3
            the middle is behind the last             | 3 | 3 | 4  | 5  | middle | last to 3, middle to 3
            the middle has redone a batch differently | 3 | 3 | 4  | 4t | middle | last to 3
            the source has forgotten a batch          | 3 | 3 | 6  | 4  | source | last to 3, middle to 3
            the source has numbered another batch     | 3 | 3 | 5t | 4  | source | last to 3, middle to 3
            the source has forgotten a retirement     | 3 | 3 | 5  | 5p | source | last to 3
            a stale row makes the middle look behind  | 3 | 3 | 3  | 6  | source | last to 3, middle to 3
            replaced before anything was retired      | 0 | 0 | 2  | 0m | nobody | create in last
            replaced after that                       | 3 | 3 | 5  | 0m | last   | last to 3
            """)
    void stages(
            String name, long retired, long retiredLater, String middle, String last, String blamed, String remedies) {
        assertDiagnosis(
                new Snapshot(List.of(), List.of(), List.of(lane(retired, retiredLater, middle, last)), List.of()),
                blamed,
                remedies);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            known to the source                     | 2 | 5 | OPEN      | nobody | ''
            of an earlier epoch                     | 1 | 2 | CLOSED    | nobody | ''
            of a forgotten batch                    | 2 | 6 | CLOSED    | source | last to 0
            of a forgotten epoch                    | 3 | 5 | OPEN      | source | drop in last
            of an epoch that is yet to open         | 2 | 6 | PREPARING | source | drop in last
            of a forgotten stream                   | 1 | 1 |           | source | last to 0
            of a forgotten stream, with no progress | 1 | 0 |           | nobody | ''
            """)
    void rows(String name, long epoch, long txid, Ledger.Phase phase, String blamed, String remedies) {
        Snapshot.ProgressRow row = new Snapshot.ProgressRow(
                "last", row("last", epoch, txid), "source", phase == null ? null : stream(2, phase, 5, 5));
        assertDiagnosis(new Snapshot(List.of(), List.of(row), List.of(), List.of()), blamed, remedies);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            published, and not yet recorded   | 5 | 7 | false | 4 | nobody | ''
            retired, whatever its token       | 3 | 8 | false | 4 | nobody | ''
            ahead of the source               | 6 | 7 | false | 5 | source | forget writer
            not what the sender sent          | 5 | 8 | false | 4 | middle | forget writer
            not what the stage has journalled | 3 | 7 | true  | 4 | middle | forget writer
            two ahead of its stage            | 5 | 7 | false | 3 | last   | forget writer
            """)
    void marks(String name, long txid, long token, boolean tookOther, long finished, String blamed, String remedies) {
        Snapshot.MarkState mark = new Snapshot.MarkState(
                "topic",
                "writer",
                new Topic.Mark(txid, token, Map.of()),
                "source",
                stream(1, Ledger.Phase.OPEN, 5, 3),
                true,
                "middle",
                OptionalLong.of(TOKEN),
                "last",
                tookOther,
                OptionalLong.of(finished));
        assertDiagnosis(new Snapshot(List.of(), List.of(), List.of(), List.of(mark)), blamed, remedies);
    }

    @ParameterizedTest
    @CsvSource({"2, nobody, ''", "3, nobody, ''", "1, last, last to generation 2"})
    void generations(long own, String blamed, String remedies) {
        assertDiagnosis(
                new Snapshot(List.of(new Snapshot.Generation("last", own, 2)), List.of(), List.of(), List.of()),
                blamed,
                remedies);
    }

    @ParameterizedTest(name = "{0}")
    @CsvSource(delimiter = '|', textBlock = """
            commits were lost                | lost commits | false | false | home   | 'home accepts: lost commits'
            and that was accepted            | lost commits | true  | false | nobody | ''
            the default store is another     | lost commits | true  | true  | home   | 'home accepts: replaces old'
            and that was accepted too        | replaces old | true  | true  | nobody | ''
            only an earlier one was accepted | replaces 1st | true  | true  | home   | 'home accepts: replaces old'
            """)
    void records(String name, String cause, boolean accepted, boolean replaced, String blamed, String remedies) {
        assertDiagnosis(
                new Snapshot(
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of(new Snapshot.GapRecord("home", cause, accepted)),
                        replaced ? List.of(new Snapshot.FormerDefault("home", "old", "home", "last")) : List.of()),
                blamed,
                remedies);
    }

    @Test
    void aStoreFromBeforeAChangeOfPlanIsBlamedForItsRowsOfStreamsThatHaveBeenDropped() {
        assertDiagnosis(
                new Snapshot(
                        List.of(new Snapshot.Generation("last", 1, 2)),
                        List.of(new Snapshot.ProgressRow("last", row("last", 1, 1), "source", null)),
                        List.of(),
                        List.of()),
                "last",
                "last to 0, last to generation 2");
    }

    @Test
    void aSourceFromBeforeAChangeOfPlanIsBlamedForTheRowsThatWentWithThatPlan() {
        assertDiagnosis(
                new Snapshot(
                        List.of(new Snapshot.Generation("source", 1, 2)),
                        List.of(),
                        List.of(lane(3, 3, "5", "0m")),
                        List.of()),
                "source",
                "last to 3, source to generation 2");
    }
}
