package io.klaimflow.runtime.store;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The protocol's own records: streams at their sources, and the progress and journals of stages. */
public interface Ledger {
    enum Phase {
        /** A plan has taken the stream and is writing its stages' first progress rows. */
        PREPARING,
        /** The source makes batches. */
        OPEN,
        /** The source takes nothing new, and the batches in flight are being finished. */
        CLOSING,
        /** Nothing is in flight, and any plan may take the stream. */
        CLOSED
    }

    /**
     * The numbered batches of one lane of one flow. The row is the source stage's progress too.
     *
     * @param id random
     * @param epoch grows each time that a plan takes the stream
     * @param txid the newest batch, or 0
     * @param token the newest batch's
     * @param done the tuples in the newest batch
     * @param retired every stage has finished the batches up to this one
     */
    record Stream(
            String id,
            String program,
            String flow,
            int lane,
            String plan,
            long epoch,
            Phase phase,
            long txid,
            long token,
            int done,
            long retired,
            long retiredToken) {

        public Stream heldBy(String newPlan, long newEpoch, Phase newPhase) {
            return new Stream(
                    id, program, flow, lane, newPlan, newEpoch, newPhase, txid, token, done, retired, retiredToken);
        }

        /** With one more batch numbered. */
        public Stream next(long newToken, int tuples) {
            return new Stream(
                    id, program, flow, lane, plan, epoch, phase, txid + 1, newToken, tuples, retired, retiredToken);
        }

        public Stream retiredAt(long newRetired, long newRetiredToken) {
            return new Stream(
                    id, program, flow, lane, plan, epoch, phase, txid, token, done, newRetired, newRetiredToken);
        }
    }

    /**
     * How far a stage is in a stream: it has done {@code done} of its {@code total} tuples of batch {@code txid}.
     *
     * @param origin the id of the store that holds the stream
     * @param unconfirmed how many of the last tuples done were counted ahead of their effects, under at-most-once
     * @param token the one that batch {@code txid} came with
     * @param onwardToken the one that the stage gave its output of the newest batch that it has finished
     */
    record Progress(
            String stream,
            String stage,
            String program,
            String origin,
            long epoch,
            long txid,
            long token,
            int done,
            int total,
            int unconfirmed,
            long onwardToken) {

        /** The newest batch of which nothing is left to do. */
        public long finishedTxid() {
            return done == total && unconfirmed == 0 ? txid : txid - 1;
        }

        public Progress at(long newTxid, long newToken, int newDone, int newTotal, int newUnconfirmed) {
            return new Progress(
                    stream,
                    stage,
                    program,
                    origin,
                    epoch,
                    newTxid,
                    newToken,
                    newDone,
                    newTotal,
                    newUnconfirmed,
                    onwardToken);
        }

        public Progress ofStage(String newStage) {
            return new Progress(
                    stream, newStage, program, origin, epoch, txid, token, done, total, unconfirmed, onwardToken);
        }

        public Progress sending(long newOnwardToken) {
            return new Progress(
                    stream, stage, program, origin, epoch, txid, token, done, total, unconfirmed, newOnwardToken);
        }
    }

    /**
     * A stage's output for one checkpoint of a batch. Parts are numbered upwards, with gaps.
     *
     * @param token the one that the batch came with, or that a source gave it
     * @param previousToken the one that the stage gave its output of the batch before
     */
    @SuppressWarnings("ArrayRecordComponent") // Entries are never compared.
    record Entry(String stream, String stage, long txid, int part, long token, long previousToken, byte[] payload) {}

    /** Of all programs. */
    List<Stream> streams();

    /** In a write, the row stays locked until the transaction ends. */
    Optional<Stream> stream(String id);

    /** Like {@link #stream}, but it gives nothing where that would wait for another transaction. */
    Optional<Stream> streamIfFree(String id);

    /** Adds the stream, unless its program, flow and lane have one; gives the one that is there then, locked. */
    Stream createStream(Stream stream);

    void update(Stream stream);

    /** Removes the stream and its source's journal, if it is closed. */
    void dropStream(String id);

    /** Of all programs. */
    List<Progress> progress();

    /** In a write, the row stays locked until the transaction ends. */
    Optional<Progress> progress(String stream, String stage);

    /** Adds the row unless its stream and stage have one; gives the one that is there then, locked. */
    Progress createProgress(Progress progress);

    void update(Progress progress);

    /** Removes the stream's progress rows of epochs below this one, and those stages' journals. */
    void dropProgress(String stream, long belowEpoch);

    void journal(Entry entry);

    /** By part. */
    List<Entry> journal(String stream, String stage, long txid);

    /** A journalled batch's {@link Entry#previousToken}, without reading its payload. */
    OptionalLong previousToken(String stream, String stage, long txid);

    /** Removes the stage's entries up to and including the txid. */
    void prune(String stream, String stage, long txid);
}
