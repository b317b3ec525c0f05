package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.runtime.activity.ActivityRecorder;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.protocol.trace.Tracer;

/**
 * What all stages of a run have in common, whichever plan they belong to.
 *
 * @param batch the most tuples in a batch
 * @param checkpoint the most tuples that one progress update covers
 */
public record RunContext(
        Environment environment,
        Supervisor supervisor,
        FaultInjector faults,
        int batch,
        int checkpoint,
        ActivityRecorder recorder) {
    public RunContext(Environment environment, Supervisor supervisor, FaultInjector faults, int batch, int checkpoint) {
        this(environment, supervisor, faults, batch, checkpoint, new ActivityRecorder());
    }

    public Tracer tracer(Lane lane, int stage) {
        return new Tracer(lane.flow(), lane.flow().stages().get(stage), lane.number(), observer(), recorder, faults);
    }

    public Observer observer() {
        return supervisor.observer();
    }
}
