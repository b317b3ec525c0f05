package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Job;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.takeover.PlanInForce;
import io.klaimflow.runtime.site.Sites;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What the tasks in one worker process share: the connections, the job, and the reason why it has halted. Storm would
 * answer an exception by starting the process again for ever, so a halted one stays up and does nothing.
 */
final class WorkerProcess {
    private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
    private static final Map<String, WorkerProcess> BY_TOPOLOGY = new ConcurrentHashMap<>();

    final Supervisor supervisor = new Supervisor(TaskObserver.OF_THREAD);
    private final ClusterJob handle;
    private final @Nullable String secrets;
    private @Nullable Sites sites;
    private @Nullable Job job;
    private long retryAtNanos = System.nanoTime();

    private WorkerProcess(ClusterJob handle, @Nullable Map<String, String> credentials) {
        this.handle = handle;
        this.secrets = credentials == null ? null : credentials.get(ClusterJob.SECRETS);
    }

    static WorkerProcess of(ClusterJob handle, JobHandle.TaskContext task) {
        return BY_TOPOLOGY.computeIfAbsent(
                task.context().getStormId(), id -> new WorkerProcess(handle, task.credentials()));
    }

    /** Reads the job from the stores when it is first needed. Gives nothing in the pause after an attempt that threw. */
    synchronized Optional<Job> job() {
        if (job == null && System.nanoTime() - retryAtNanos >= 0) {
            try {
                PlanInForce plan = PlanInForce.find(handle.program(), handle.planId(), sites());
                plan.lanes().get(0).deployment().plan().prepareServices(sites().endpoints());
                job = plan.job(supervisor, handle.batch(), handle.checkpoint()).beating();
            } finally {
                retryAtNanos = System.nanoTime() + RETRY_NANOS;
            }
        }
        return Optional.ofNullable(job);
    }

    private Sites sites() {
        if (secrets == null) {
            throw new RunFailure("the topology's credentials no longer have its sites");
        }
        if (sites == null) {
            sites = handle.opener().open(secrets);
        }
        return sites;
    }
}
