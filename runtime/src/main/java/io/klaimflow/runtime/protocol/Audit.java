package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.store.Ledger;
import io.klaimflow.runtime.store.Store;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Compares a lane's progress rows with its source. A stage cannot tell a gap from a late or early batch, so it only refuses;
 * this is asked before every start and every replay, and decides.
 */
public final class Audit {
    /** The first stage that disagrees with the source or with the stage after it. */
    public record Finding(int stage, Gap gap) {}

    private Audit() {}

    /** Stops the run if there is a gap. */
    public static void require(Lane lane) {
        Optional<Finding> finding = find(lane);
        if (finding.isPresent()) {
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
        for (int i = stages.size() - 1; i > 0; i--) {
            rows[i] = progress(lane, stages.get(i), before);
            pruned[i] = hasPruned(lane, stages.get(i), rows[i], before.retired() + 1);
        }
        return lane.source().read(transaction -> {
            Ledger.Stream after = lane.read(transaction);
            // Once another plan has the stream, these rows are no longer kept.
            for (int i = 1; i < stages.size() && after.epoch() == lane.epoch(); i++) {
                Ledger.Progress row = rows[i];
                OptionalLong token = lane.token(transaction, after, row.txid());
                long needed = i + 1 < stages.size() && rows[i + 1].txid() <= after.txid()
                        ? Math.max(before.retired(), rows[i + 1].txid())
                        : before.retired();
                boolean forgotRetiring = pruned[i] && after.retired() == before.retired();
                if (forgotRetiring
                        || row.txid() > after.txid()
                        || (token.isPresent() && token.getAsLong() != row.token())) {
                    return Optional.of(new Finding(i, Gap.restoredSource(lane.source())));
                } else if (row.finishedTxid() < needed) {
                    Store target = lane.deployment().store(stages.get(i));
                    return Optional.of(new Finding(i, Gap.restoredTarget(target, row.finishedTxid() + 1, needed)));
                }
            }
            return Optional.empty();
        });
    }

    /** A stage prunes only what it was told is retired. */
    private static boolean hasPruned(Lane lane, Stage stage, Ledger.Progress row, long txid) {
        return row.finishedTxid() >= txid
                && lane.deployment()
                        .store(stage)
                        .read(transaction -> transaction.ledger().journalledToken(lane.stream(), stage.id(), txid))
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
