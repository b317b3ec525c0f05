package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.List;
import java.util.Optional;

/**
 * Compares a lane's progress rows with its source. A stage cannot tell a gap from a late or early batch, so it only refuses;
 * this is asked before every start and every replay, and decides.
 */
public final class Audit {
    /** The first stage that disagrees with the source or with a stage next to it. */
    public record Finding(int stage, Gap gap) {}

    private Audit() {}

    /** Stops the run if there is a gap. */
    public static void require(Lane lane) {
        Optional<Finding> finding = find(lane);
        if (finding.isPresent()) {
            // A source from before a change of plan would blame the stores that no longer keep that plan's rows.
            new Generations(
                            lane.deployment().plan().program(),
                            List.copyOf(lane.deployment().stores().values()))
                    .require();
            throw finding.get().gap().stop();
        }
        Publication.all(lane).stream()
                .flatMap(publication -> publication.gap().stream())
                .findFirst()
                .ifPresent(gap -> {
                    throw gap.stop();
                });
    }

    /**
     * Other runs may be at work, so the order of reading matters: whatever is expected to be further on is read later. That is
     * the retired txid, then the stages from last to first, then the source's newest txid.
     */
    public static Optional<Finding> find(Lane lane) {
        List<Stage> stages = lane.flow().stages();
        if (stages.size() == 1) {
            return Optional.empty();
        }
        Ledger.Stream before = lane.source().read(lane::read);
        Ledger.Progress[] rows = new Ledger.Progress[stages.size()];
        boolean[] pruned = new boolean[stages.size()];
        boolean[] disowned = new boolean[stages.size()];
        for (int i = stages.size() - 1; i > 0; i--) {
            rows[i] = progress(lane, stages.get(i), before);
            pruned[i] = hasPruned(lane, stages.get(i), rows[i], before.retired() + 1);
            disowned[i] = lane.tokenFrom(i - 1, rows[i].txid()).orElse(rows[i].token()) != rows[i].token();
        }
        return lane.source().read(transaction -> {
            Ledger.Stream after = lane.read(transaction);
            if (after.epoch() != lane.epoch()) {
                // Once another plan has the stream, these rows are no longer kept.
                return Optional.empty();
            }
            int first = 0;
            boolean sourceForgot = false;
            Gap gap = null;
            for (int i = stages.size() - 1; i > 0; i--) {
                Ledger.Progress row = rows[i];

                long needed = Math.max(before.retired(), i + 1 < stages.size() ? rows[i + 1].txid() : 0);
                boolean forgotRetiring = pruned[i] && after.retired() == before.retired();
                if (forgotRetiring || row.txid() > after.txid() || (i == 1 && disowned[i])) {
                    first = i;
                    sourceForgot = true;
                } else if (row.finishedTxid() < needed) {
                    first = i;
                    gap = Gap.restoredTarget(lane.deployment().store(stages.get(i)), row.finishedTxid() + 1, needed);
                } else if (disowned[i]) {
                    first = i;
                    gap = Gap.restoredSource(lane.deployment().store(stages.get(i - 1)));
                }
            }
            // Beside the rows of a past that the source has forgotten, any other can look as if it were behind.
            return gap == null && !sourceForgot
                    ? Optional.empty()
                    : Optional.of(
                            new Finding(first, gap == null || sourceForgot ? Gap.restoredSource(lane.source()) : gap));
        });
    }

    /** A stage prunes only what it was told is retired. */
    private static boolean hasPruned(Lane lane, Stage stage, Ledger.Progress row, long txid) {
        return row.finishedTxid() >= txid
                && lane.deployment()
                        .store(stage)
                        .read(transaction -> transaction.ledger().previousToken(lane.stream(), stage.id(), txid))
                        .isEmpty();
    }

    /** A store without the row has done nothing. While nothing is retired that is no loss, and it gets the row. */
    private static Ledger.Progress progress(Lane lane, Stage stage, Ledger.Stream stream) {
        Store store = lane.deployment().store(stage);
        Ledger.Progress nothing = lane.startingProgress(stage, stream.retiredAt(0, 0));
        return store.read(transaction -> transaction.ledger().progress(lane.stream(), stage.id()))
                .orElseGet(() -> stream.retired() > 0
                        ? nothing
                        : store.write(transaction -> transaction.ledger().createProgress(nothing)));
    }
}
