package io.klaimflow.runtime.protocol.restore;

import io.klaimflow.runtime.site.Topic;
import io.klaimflow.runtime.store.Ledger;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * What a program's stores and topics say about each other, as plain data. {@link SnapshotReader} reads it in an order that makes
 * it safe to judge while other runs are at work. Stores are named by their addresses.
 */
public record Snapshot(
        List<Generation> generations,
        List<ProgressRow> rows,
        List<LaneState> lanes,
        List<MarkState> marks,
        List<GapRecord> records,
        List<FormerDefault> formerDefaults) {
    public Snapshot(
            List<Generation> generations, List<ProgressRow> rows, List<LaneState> lanes, List<MarkState> marks) {
        this(generations, rows, lanes, marks, List.of(), List.of());
    }

    /** A gap that a store has a row for, since nothing else would show it, or show that it has been accepted. */
    public record GapRecord(String store, String cause, boolean accepted) {}

    /**
     * The program has had another default store than this one.
     *
     * @param witness a store that has a plan from that time
     */
    public record FormerDefault(String store, String formerId, String formerAddress, String witness) {
        String cause() {
            return "replaces " + formerId;
        }
    }
    /** @param noted the highest generation that any store has noted of this one */
    public record Generation(String store, long own, long noted) {}

    /** @param stream the row of its stream in the source's store, read later; null if there is none */
    public record ProgressRow(String store, Ledger.Progress row, String source, Ledger.@Nullable Stream stream) {}

    /**
     * One lane of a plan that is in force.
     *
     * @param before its stream, read before the stages
     * @param stages those after the source
     * @param after its stream, read after the stages
     */
    public record LaneState(String source, Ledger.Stream before, List<StageState> stages, Ledger.Stream after) {}

    /**
     * @param row its progress; if none is stored for this epoch, that of a stage that has done nothing
     * @param hasPrunedUnretired whether its journal lacks a batch that it has finished and that was not retired
     * @param sentToken what the stage before says that it sent as the row's batch, if it still knows
     * @param start its progress if it had done all that is retired and no more; null if the stage before cannot tell
     */
    public record StageState(
            String store,
            Ledger.Progress row,
            boolean isStored,
            boolean hasPrunedUnretired,
            OptionalLong sentToken,
            Ledger.@Nullable Progress start) {}

    /**
     * A stage's mark in a topic, read before all else here.
     *
     * @param sender the store of the stage before
     * @param sentToken what that stage says that it sent as the mark's batch, if it still knows
     * @param isInForce whether the stream is still held by the plan and epoch that have this stage
     * @param tookOtherToken whether the stage has journalled another batch under the mark's txid
     * @param finishedTxid by the stage's progress row, if it has one
     */
    public record MarkState(
            String topic,
            String writer,
            Topic.Mark mark,
            String source,
            Ledger.Stream stream,
            boolean isInForce,
            String sender,
            OptionalLong sentToken,
            String store,
            boolean tookOtherToken,
            OptionalLong finishedTxid) {}
}
