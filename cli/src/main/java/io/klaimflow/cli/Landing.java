package io.klaimflow.cli;

import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.takeover.PlanInForce;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.storm.Cluster;
import java.time.Duration;
import java.util.Optional;

/**
 * Ends a topology as Ctrl-C ends a run. Its spouts stop, its workers finish what is in flight, and the stores show when
 * they have. What they could not finish is finished here, once they are gone.
 */
record Landing(Cluster cluster, Cluster.Submitted topology, Sites sites, Terminal terminal) {
    private static final Duration POLL = Duration.ofMillis(250);

    /** Until the spouts have heard of the stop, the stores may look quiet between two batches. */
    private static final Duration HEARING = Duration.ofMillis(1500);

    void complete(Duration grace) {
        Optional<PlanInForce> plan = plan(grace);
        cluster.kill(topology, grace);
        pause(HEARING);
        boolean hurried = false;
        while (cluster.has(topology)) {
            if (!hurried && plan.filter(Landing::isQuiet).isPresent()) {
                cluster.kill(topology, Duration.ZERO);
                hurried = true;
            }
            pause(POLL);
        }
        try {
            plan.ifPresent(it -> it.job(
                            new Supervisor(new Monitor(terminal, false)),
                            RunOptions.DEFAULT_BATCH,
                            topology.checkpoint())
                    .finish());
        } catch (StoreException | RunFailure | Refusal e) {
            terminal.say(e.getMessage() + "; the next run finishes the batches in flight");
        }
    }

    private Optional<PlanInForce> plan(Duration grace) {
        try {
            return Optional.of(PlanInForce.find(topology.program(), topology.planId(), sites));
        } catch (StoreException | RunFailure | Refusal e) {
            terminal.say("The stores do not show the topology's work (" + e.getMessage() + "), so it gets "
                    + Words.span(grace.toMillis()) + " to end it.");
            return Optional.empty();
        }
    }

    private static void pause(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RunFailure("interrupted while the topology was stopping", e);
        }
    }

    private static boolean isQuiet(PlanInForce plan) {
        try {
            return plan.isQuiet(System.currentTimeMillis());
        } catch (StoreException e) {
            return false;
        }
    }
}
