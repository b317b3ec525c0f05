package io.klaimflow.runtime.site;

import io.klaimflow.lang.value.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A log with transactions of its own. Each writer's progress is kept there, and commits with its records. It is safe for
 * many threads, and fails like a {@link Feed}.
 */
public interface Topic extends AutoCloseable {
    /** In place of the id of marks that were written before stores kept such ids. */
    String UNKNOWN_MARKS = "unknown";

    /**
     * The newest batch that a writer has published.
     *
     * @param refused the causes for which tuples were left out, by their index in the batch
     */
    record Mark(long txid, long token, Map<Integer, String> refused) {}

    /** Without secrets. */
    String address();

    /** The topic's records as {@code (key, value, headers)}. */
    Feed feed();

    /**
     * Makes sure, before any tuple moves, that the topic is there and that {@link #publish} has what it needs.
     *
     * @return an id of the place that holds the marks. Stores keep it, so its spelling is part of the storage format.
     */
    String prepareToPublish();

    /**
     * What has become of the marks that were written in that place; empty if they are still there, or were another topic's.
     *
     * @param marksId from {@link #prepareToPublish}, or {@link #UNKNOWN_MARKS}
     */
    Optional<String> marksLoss(String marksId);

    /**
     * Writes the tuples, with or without headers, and the writer's mark in one transaction, unless the mark has reached this txid
     * already. That must hold whatever other processes do under the same writer's name, and after any failed call.
     *
     * @param tuples the same whenever writer, txid and token are
     * @return the mark that is there then
     */
    Mark publish(String writer, long txid, long token, List<List<Value>> tuples);

    /** The writer's committed mark, or an earlier one while any transaction is open. Asking disturbs no writer. */
    Optional<Mark> mark(String writer);

    /** Removes the writer's mark. */
    void forget(String writer);

    @Override
    void close();
}
