package io.klaimflow.api;

/**
 * A program that runs in this process. Its threads keep the JVM alive until it is closed.
 *
 * <p>It waits out an outage of a database, and a tuple that it cannot handle becomes a dead letter. What someone must act on,
 * such as a full disk, ends it: {@link #drain} and {@link #await} then throw the cause, and so does {@link #close} if they have
 * not. All of these are also logged, to the {@link System.Logger} named {@code io.klaimflow}.
 */
public interface Run extends AutoCloseable {
    /**
     * Waits until nothing can move: no tuple for a trigger, no service call open, and no timer due within the
     * {@linkplain RunOptions#withLinger linger}. Instances may still be waiting for tuples. The run goes on afterwards.
     *
     * @return false if the run was closed first
     * @throws OutageException if nothing is left but calls to services that have only failed for a minute. The run goes on trying them.
     */
    boolean drain() throws InterruptedException;

    /** Waits until another thread has closed the run. */
    void await() throws InterruptedException;

    /** How many dead letters the program has in the stores, from this run and earlier ones. {@code klaim dead list} shows them. */
    long deadLetters();

    /**
     * Stops the run, and returns once the batches and service calls in flight have ended. All other work stays in the stores
     * for the next run. A second call does nothing.
     */
    @Override
    void close();
}
