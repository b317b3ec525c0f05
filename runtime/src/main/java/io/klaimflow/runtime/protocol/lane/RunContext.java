package io.klaimflow.runtime.protocol.lane;

import io.klaimflow.runtime.activity.ActivityRecorder;
import io.klaimflow.runtime.protocol.trace.FaultInjector;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.protocol.trace.Tracer;
import io.klaimflow.runtime.store.StoreException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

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
        ActivityRecorder recorder,
        CommitCounter commits,
        Troubles troubles,
        Map<String, CircuitBreaker> breakers) {
    public RunContext(Environment environment, Supervisor supervisor, FaultInjector faults, int batch, int checkpoint) {
        this(
                environment,
                supervisor,
                faults,
                batch,
                checkpoint,
                new ActivityRecorder(),
                new CommitCounter(),
                new Troubles(environment),
                new ConcurrentHashMap<>());
    }

    public Tracer tracer(Lane lane, int stage) {
        return new Tracer(
                lane.flow(),
                lane.flow().stages().get(stage),
                lane.number(),
                observer(),
                recorder,
                faults,
                lane.deployment().endpoints().secretFields());
    }

    /** Of the service that the lane calls. */
    public CircuitBreaker breaker(Lane calls) {
        return breakers.computeIfAbsent(calls.stream(), stream -> new CircuitBreaker(calls, environment));
    }

    /** Tells the user and the heartbeat of an outage that a part of the run has met. */
    public void report(String part, StoreException.Outage outage) {
        supervisor.report(outage);
        troubles.note(part, String.valueOf(outage.getMessage()));
    }

    public Observer observer() {
        return supervisor.observer();
    }
}
