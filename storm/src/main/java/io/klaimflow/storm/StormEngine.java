package io.klaimflow.storm;

import io.klaimflow.runtime.engine.Engine;
import io.klaimflow.runtime.engine.Job;
import java.time.Duration;
import org.apache.storm.Config;

/** Runs a job as a topology in a Storm cluster inside this process. Runs that overlap share the cluster. */
public final class StormEngine implements Engine {
    private final Duration messageTimeout;

    public StormEngine() {
        this(Duration.ofSeconds(30));
    }

    /** @param messageTimeout how long Storm waits to hear of a batch before it has the source replay it */
    StormEngine(Duration messageTimeout) {
        this.messageTimeout = messageTimeout;
    }

    /** Keeps the cluster up until the result is closed, so that the runs in between need not each start one. */
    public static AutoCloseable keepCluster() {
        return EmbeddedCluster.acquire()::release;
    }

    @Override
    public Running start(Job job) {
        LocalJob local = LocalJob.open(job);
        try {
            Config config = Topology.config(messageTimeout);
            Running topology = EmbeddedCluster.run(local.name(), config, Topology.of(job.plan(), local.handle()));
            return () -> {
                // A supervisor fails if a topology is killed while its worker starts.
                local.awaitLaunch();
                local.close();
                topology.close();
            };
        } catch (RuntimeException e) {
            local.close();
            throw e;
        }
    }
}
