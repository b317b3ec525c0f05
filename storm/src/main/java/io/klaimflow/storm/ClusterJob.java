package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Job;
import java.util.function.Function;

/** Names a plan in the stores, from which each worker process of a cluster builds the job for itself. */
record ClusterJob(String program, String planId, int batch, int checkpoint, Submission.SiteOpener opener)
        implements JobHandle {
    /** The key of the {@link Submission#secrets} among the topology's credentials. */
    static final String SECRETS = "klaim.sites";

    @Override
    public <T> Guarded<T> part(Function<Job, T> maker, TaskContext task) {
        return new ClusterTask<>(this, task, maker);
    }
}
