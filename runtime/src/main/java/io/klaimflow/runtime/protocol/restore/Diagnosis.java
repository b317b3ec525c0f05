package io.klaimflow.runtime.protocol.restore;

import io.klaimflow.runtime.error.Gap;
import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.store.Ledger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Derives findings and their remedies from a snapshot. It is a pure function. Where it can choose, it repeats rather than loses. */
public final class Diagnosis {
    /** After a source is restored, stale progress rows make healthy stores look behind, so the source is blamed first. */
    private static final List<Finding.Kind> BLAME_ORDER = List.of(
            Finding.Kind.FORGOTTEN_EPOCH,
            Finding.Kind.FORGOTTEN_BATCHES,
            Finding.Kind.OLD_GENERATION,
            Finding.Kind.STAGE_MISMATCH,
            Finding.Kind.MARK_MISMATCH,
            Finding.Kind.LOST_COMMITS,
            Finding.Kind.REPLACED_DEFAULT);

    private Diagnosis() {}

    /** In the order of repair. */
    public static List<Finding> of(Snapshot snapshot) {
        return Stream.of(
                        snapshot.rows().stream().flatMap(row -> ofRow(row, snapshot)),
                        snapshot.records().stream().flatMap(Diagnosis::ofRecord),
                        snapshot.formerDefaults().stream().flatMap(former -> ofFormerDefault(former, snapshot)),
                        snapshot.lanes().stream().flatMap(Diagnosis::ofLane),
                        snapshot.marks().stream().flatMap(Diagnosis::ofMark),
                        snapshot.generations().stream().flatMap(Diagnosis::ofGeneration))
                .flatMap(findings -> findings)
                .sorted(Comparator.comparing(Finding::kind))
                .toList();
    }

    /** The one gap to tell the user of. */
    public static Optional<Gap> blame(List<Finding> findings) {
        return findings.stream()
                .filter(finding -> finding.gap() != null)
                .min(Comparator.comparingInt(finding -> BLAME_ORDER.indexOf(finding.kind())))
                .map(Finding::gap);
    }

    private static Stream<Finding> ofRow(Snapshot.ProgressRow at, Snapshot snapshot) {
        Ledger.Progress row = at.row();
        Ledger.Stream stream = at.stream();
        if (stream == null ? row.txid() == 0 : row.txid() <= stream.txid() && row.epoch() <= stream.epoch()) {
            return Stream.empty();
        }
        // A change of plan drops streams, so a store from before one has rows that its source has rightly forgotten.
        boolean isOld = stream == null
                && snapshot.generations().stream()
                        .anyMatch(its -> its.store().equals(at.store()) && its.own() < its.noted());
        Gap gap = isOld ? Gap.oldGeneration(at.store()) : Gap.restoredSource(at.source());
        // A stream that is being prepared has sent nothing in its epoch, so a row with batches in that epoch is stale
        // too.
        return stream != null && row.epoch() > stream.epoch() - (stream.phase() == Ledger.Phase.PREPARING ? 1 : 0)
                ? finding(Finding.Kind.FORGOTTEN_EPOCH, gap, new Finding.DropProgress(at.store(), row.stream()))
                : finding(
                        Finding.Kind.FORGOTTEN_BATCHES,
                        gap,
                        new Finding.ResetProgress(
                                at.store(), row.at(0, 0, 0, 0, 0).sending(0)));
    }

    /** The first stage that disagrees, and all after it, are set back to the newest retired batch. */
    private static Stream<Finding> ofLane(Snapshot.LaneState lane) {
        List<Snapshot.StageState> stages = lane.stages();
        List<Integer> wrong = IntStream.range(0, stages.size())
                .filter(i -> mismatch(lane, i) != null)
                .boxed()
                .toList();
        if (wrong.isEmpty()) {
            return stages.stream()
                    .filter(stage -> !stage.isStored())
                    .flatMap(stage -> finding(
                            Finding.Kind.MISSING_ROW, null, new Finding.CreateProgress(stage.store(), stage.row())));
        }
        int first = wrong.get(0);
        Ledger.Progress start = stages.get(first).start();
        List<Finding.Remedy> resets = new ArrayList<>();
        // The last stage goes first, so that a repair that is cut short leaves the gap to be found again.
        for (int i = stages.size() - 1; start != null && i >= first; i--) {
            resets.add(new Finding.ResetProgress(
                    stages.get(i).store(), start.ofStage(stages.get(i).row().stage())));
        }
        Gap gap = wrong.stream().anyMatch(i -> isAheadOfSource(lane, i))
                ? Gap.restoredSource(lane.source())
                : mismatch(lane, first);
        return Stream.of(new Finding(Finding.Kind.STAGE_MISMATCH, gap, resets));
    }

    private static @Nullable Gap mismatch(Snapshot.LaneState lane, int index) {
        List<Snapshot.StageState> stages = lane.stages();
        Snapshot.StageState stage = stages.get(index);
        long needed = Math.max(
                lane.before().retired(),
                index + 1 < stages.size() ? stages.get(index + 1).row().txid() : 0);
        if (isAheadOfSource(lane, index)) {
            return Gap.restoredSource(lane.source());
        } else if (stage.row().finishedTxid() < needed) {
            return Gap.restoredTarget(stage.store(), stage.row().finishedTxid() + 1, needed);
        }
        return hasOtherToken(stage) ? Gap.restoredSource(stages.get(index - 1).store()) : null;
    }

    /** A stage prunes only what the source has called retired, so pruning more shows that the source forgot retiring it. */
    private static boolean isAheadOfSource(Snapshot.LaneState lane, int index) {
        Snapshot.StageState stage = lane.stages().get(index);
        return (stage.hasPrunedUnretired()
                        && lane.after().retired() == lane.before().retired())
                || stage.row().txid() > lane.after().txid()
                || (index == 0 && hasOtherToken(stage));
    }

    private static boolean hasOtherToken(Snapshot.StageState stage) {
        return stage.sentToken().orElse(stage.row().token()) != stage.row().token();
    }

    private static Stream<Finding> ofMark(Snapshot.MarkState at) {
        Topic.Mark mark = at.mark();
        boolean inFlight = at.isInForce() && mark.txid() > at.stream().retired();
        // A batch is published only once its stage has finished the batch before.
        long finished = at.finishedTxid().orElse(mark.txid());
        Gap gap;
        if (mark.txid() > at.stream().txid()) {
            gap = Gap.restoredSource(at.source());
        } else if (at.tookOtherToken() || (inFlight && !at.sentToken().equals(OptionalLong.of(mark.token())))) {
            gap = Gap.restoredSource(at.sender());
        } else if (finished < mark.txid() - 1) {
            gap = Gap.restoredTarget(at.store(), finished + 1, mark.txid() - 1);
        } else {
            return Stream.empty();
        }
        return finding(Finding.Kind.MARK_MISMATCH, gap, new Finding.ForgetMark(at.topic(), at.writer()));
    }

    private static Stream<Finding> ofRecord(Snapshot.GapRecord at) {
        return at.accepted()
                ? Stream.empty()
                : finding(
                        Finding.Kind.LOST_COMMITS,
                        Gap.lostCommits(at.store()),
                        new Finding.RecordAccepted(at.store(), at.cause()));
    }

    private static Stream<Finding> ofFormerDefault(Snapshot.FormerDefault at, Snapshot snapshot) {
        return snapshot.records().contains(new Snapshot.GapRecord(at.store(), at.cause(), true))
                ? Stream.empty()
                : finding(
                        Finding.Kind.REPLACED_DEFAULT,
                        Gap.replacedDefault(at.store(), at.witness(), at.formerAddress()),
                        new Finding.RecordAccepted(at.store(), at.cause()));
    }

    private static Stream<Finding> ofGeneration(Snapshot.Generation at) {
        return at.own() >= at.noted()
                ? Stream.empty()
                : finding(
                        Finding.Kind.OLD_GENERATION,
                        Gap.oldGeneration(at.store()),
                        new Finding.RaiseGeneration(at.store(), at.noted()));
    }

    private static Stream<Finding> finding(Finding.Kind kind, @Nullable Gap gap, Finding.Remedy remedy) {
        return Stream.of(new Finding(kind, gap, List.of(remedy)));
    }
}
