package io.klaimflow.runtime.engine;

/** Carries batches. It may lose, repeat, delay or reorder them; only speed depends on it not doing so. */
public interface Engine {
    /** Starts to carry the batches of every lane of every flow, and returns. */
    Running start(Job job);

    interface Running extends AutoCloseable {
        /** Returns when no thread of the engine calls the job's feeders or workers any more. */
        @Override
        void close();
    }
}
