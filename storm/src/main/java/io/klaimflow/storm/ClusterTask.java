package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Job;
import io.klaimflow.runtime.store.StoreException;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The feeder or worker of one task on a remote cluster. It is made on the first call that reaches the stores. */
final class ClusterTask<T> implements JobHandle.Guarded<T> {
    private final WorkerProcess process;
    private final Function<Job, T> maker;
    private final TaskObserver observer;
    private @Nullable T part;
    private boolean haltReported;

    ClusterTask(ClusterJob job, JobHandle.TaskContext task, Function<Job, T> maker) {
        this.process = WorkerProcess.of(job, task);
        this.maker = maker;
        this.observer = new TaskObserver(task);
    }

    /** Gives nothing while the stores are out of reach, and once the process has halted. */
    @Override
    public <R> Optional<R> call(Function<T, @Nullable R> action) {
        observer.attachToThread();
        try {
            if (!isHalted()) {
                if (part == null) {
                    part = process.job().map(maker).orElse(null);
                }
                return part == null ? Optional.empty() : Optional.ofNullable(action.apply(part));
            }
        } catch (StoreException.Outage outage) {
            process.supervisor.report(outage);
        } catch (RuntimeException | Error fatal) {
            process.supervisor.abort(fatal);
        }
        return Optional.empty();
    }

    private boolean isHalted() {
        Optional<Throwable> failure = process.supervisor.failure();
        if (failure.isPresent() && !haltReported) {
            haltReported = true;
            observer.halted(failure.get());
        }
        return failure.isPresent();
    }
}
