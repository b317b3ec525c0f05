package io.klaimflow.runtime.engine;

import org.jspecify.annotations.Nullable;

/** The source of one lane of one flow. One thread at a time calls it. */
public interface Feeder {
    /**
     * Does the source's next piece of work, and gives the batch to send to stage 1, if there is one. A flow of one stage
     * never has one. The feeder limits the batches in flight and paces its polling and its replays by itself.
     */
    @Nullable
    Delivery next();

    /** After {@link #next} gave nothing: blocks until it is worth calling again, or for {@code maxMillis}. */
    void pause(long maxMillis);

    /**
     * Before a pause in the calls of {@link #next}: waits for what this feeder has started and no replay could take up.
     * Unlike the other methods, it throws what its store does.
     */
    default void finishInFlight() {}

    /**
     * One attempt at a batch. Any thread may give its verdict.
     *
     * @param ack says that the last stage has finished the batch
     * @param fail says that a stage refused it, or that it timed out
     */
    record Delivery(Batch batch, Runnable ack, Runnable fail) {}
}
