package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Feeder;
import io.klaimflow.runtime.engine.Worker;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Names a plan in the stores, from which each worker process of a cluster builds the job for itself. */
record ClusterJob(String program, String planId, int batch, int checkpoint, SiteOpener opener) implements JobHandle {
    /** The key of the {@link Submission#secrets} among the topology's credentials. */
    static final String SECRETS = "klaim.sites";

    @Override
    public Feeder feeder(int flow, int lane, Task task) {
        return new ClusterFeeder(new ClusterTask<>(
                WorkerProcess.of(this, task),
                task,
                job -> job.feeder(job.plan().flows().get(flow), lane)));
    }

    @Override
    public Worker worker(int flow, int stage, int lane, Task task) {
        ClusterTask<Worker> worker = new ClusterTask<>(
                WorkerProcess.of(this, task),
                task,
                job -> job.worker(job.plan().flows().get(flow), stage, lane));
        return input -> worker.call(it -> it.process(input)).orElse(null);
    }

    private record ClusterFeeder(ClusterTask<Feeder> feeder) implements Feeder {
        @Override
        public @Nullable Delivery next() {
            return feeder.call(Feeder::next).orElse(null);
        }

        @Override
        public void pause(long maxMillis) {
            if (!feeder.tell(it -> it.pause(maxMillis))) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(maxMillis));
            }
        }

        @Override
        public void ack(long deliveryId) {
            feeder.tell(it -> it.ack(deliveryId));
        }

        @Override
        public void fail(long deliveryId) {
            feeder.tell(it -> it.fail(deliveryId));
        }

        @Override
        public void finishInFlight() {
            feeder.tell(Feeder::finishInFlight);
        }
    }
}
