package io.klaimflow.runtime.protocol;

/**
 * What all stages of a run have in common, whichever plan they belong to.
 *
 * @param batch the most tuples in a batch
 * @param checkpoint the most tuples that one progress update covers
 */
public record Context(World world, Supervisor supervisor, Faults faults, int batch, int checkpoint) {
    Observer observer() {
        return supervisor.observer();
    }
}
