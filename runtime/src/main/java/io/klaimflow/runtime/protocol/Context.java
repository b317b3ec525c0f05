package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.activity.Recorder;

/**
 * What all stages of a run have in common, whichever plan they belong to.
 *
 * @param batch the most tuples in a batch
 * @param checkpoint the most tuples that one progress update covers
 */
public record Context(World world, Supervisor supervisor, Faults faults, int batch, int checkpoint, Recorder recorder) {
    public Context(World world, Supervisor supervisor, Faults faults, int batch, int checkpoint) {
        this(world, supervisor, faults, batch, checkpoint, new Recorder());
    }

    Observer observer() {
        return supervisor.observer();
    }
}
