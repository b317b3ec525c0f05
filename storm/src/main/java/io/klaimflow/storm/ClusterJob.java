package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Worker;

/** Names a plan in the stores, from which each worker process of a cluster builds the job for itself. */
record ClusterJob(String program, String planId, int batch, int checkpoint, SiteOpener opener) implements JobHandle {
    /** The key of the {@link Submission#secrets} among the topology's credentials. */
    static final String SECRETS = "klaim.sites";

    @Override
    public Guarded<Feeder> feeder(int flow, int lane, TaskContext task) {
        return new ClusterTask<>(
                this, task, job -> job.feeder(job.plan().flows().get(flow), lane));
    }

    @Override
    public Guarded<Worker> worker(int flow, int stage, int lane, TaskContext task) {
        return new ClusterTask<>(
                this, task, job -> job.worker(job.plan().flows().get(flow), stage, lane));
    }
}
