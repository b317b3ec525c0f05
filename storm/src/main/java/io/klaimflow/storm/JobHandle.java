package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Worker;
import java.io.Serializable;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that a spout or a bolt knows of its job. Storm serialises components, so this must find or build the job in the
 * process where it ends up. Flows are counted in the order of the plan.
 */
interface JobHandle extends Serializable {
    Guarded<Feeder> feeder(int flow, int lane, TaskContext task);

    Guarded<Worker> worker(int flow, int stage, int lane, TaskContext task);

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
