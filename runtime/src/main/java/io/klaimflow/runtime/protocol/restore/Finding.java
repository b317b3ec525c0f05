package io.klaimflow.runtime.protocol.restore;

import io.klaimflow.runtime.error.Gap;
import io.klaimflow.runtime.store.Ledger;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One disagreement in a {@link Snapshot}.
 *
 * @param gap what the user must accept; null if the remedies lose and repeat nothing
 * @param remedies the writes that end it, in their order
 */
public record Finding(Kind kind, @Nullable Gap gap, List<Remedy> remedies) {
    /** In the order of repair. An earlier kind can cause or hide a later one. */
    public enum Kind {
        /** A progress row is from an epoch that its source has forgotten, and will use again. */
        FORGOTTEN_EPOCH,
        /** A stage of a lane disagrees with the source or with a stage next to it. */
        STAGE_MISMATCH,
        /** A topic has a batch that the stores have forgotten. */
        MARK_MISMATCH,
        /** A progress row has seen batches that its source has forgotten. */
        FORGOTTEN_BATCHES,
        /** A store is from before a change of plan. */
        OLD_GENERATION,
        /** A run has found that a store lacks commits which it had acknowledged. */
        LOST_COMMITS,
        /** The default store, which knows what has begun, is not the one that another store has seen. */
        REPLACED_DEFAULT,
        /** A store was replaced before any batch was retired. */
        MISSING_ROW
    }

    public sealed interface Remedy {}

    public record DropProgress(String store, String stream) implements Remedy {}

    /** Also empties the stage's journal. */
    public record ResetProgress(String store, Ledger.Progress row) implements Remedy {}

    /** Leaves a row that is there, unless it is of an earlier epoch. */
    public record CreateProgress(String store, Ledger.Progress row) implements Remedy {}

    public record RecordAccepted(String store, String cause) implements Remedy {}

    public record ForgetMark(String topic, String writer) implements Remedy {}

    public record RaiseGeneration(String store, long generation) implements Remedy {}
}
