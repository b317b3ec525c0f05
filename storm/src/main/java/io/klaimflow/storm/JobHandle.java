package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Job;
import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.storm.task.IErrorReporter;
import org.apache.storm.task.TopologyContext;
import org.jspecify.annotations.Nullable;

/**
 * All that a spout or a bolt knows of its job. Storm serialises components, so this must find or build the job in the
 * process where it ends up.
 */
interface JobHandle extends Serializable {
    /** What Storm gives to one lane of one stage. */
    record TaskContext(TopologyContext context, @Nullable Map<String, String> credentials, IErrorReporter errors) {}

    /** The task's feeder or worker. */
    <T> Guarded<T> part(Function<Job, T> maker, TaskContext task);

    /** Storm ends the process when a task throws, so a task reaches its feeder or worker only through this. */
    interface Guarded<T> {
        /** Never throws. The result is empty if the action gave null, failed, or could not run. */
        <R> Optional<R> call(Function<T, @Nullable R> action);

        /** Says whether the action ran to its end. */
        default boolean run(Consumer<T> action) {
            Function<T, T> returning = target -> {
                action.accept(target);
                return target;
            };
            return call(returning).isPresent();
        }
    }
}
