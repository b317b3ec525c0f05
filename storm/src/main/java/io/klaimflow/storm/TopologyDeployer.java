package io.klaimflow.storm;

import io.klaimflow.runtime.Run;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.admin.StoreAccess;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.protocol.lane.Supervisor;
import io.klaimflow.runtime.protocol.takeover.PlanInForce;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Copies;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.storm.RemoteCluster.Submitted;
import java.time.Duration;
import java.util.Optional;

/**
 * Starts, upgrades and stops programs on a remote cluster.
 *
 * @param grace the most time that a running topology gets to finish its batches in flight
 *
 */
public record TopologyDeployer(RemoteCluster cluster, Sites sites, Observer observer, Duration grace) {
    private static final Duration POLL = Duration.ofMillis(250);

    /** How long spouts take to learn of a kill. Until then, idle stores may only be between two batches. */
    private static final Duration KILL_DELAY = Duration.ofMillis(1500);

    /** Stops the version that is running, if any, and then puts the run's plan in force and submits it. */
    public void submit(Run run, Plan preview, Submission submission) {
        String name = preview.program();
        Optional<Submitted> running = cluster.find(name);
        if (running.isPresent()) {
            // Connect first, so that a wrong password is found while the old version still runs.
            requireSameStore(running.get());
            preview.sites().keySet().forEach(site -> sites.open(site, true));
            run.checkDeploy();
            observer.notice("Stopping the " + name + " that runs now.");
            try {
                stop(running.get());
            } catch (RuntimeException e) {
                observer.notice(name + " may have been stopped, and its new version has not started.");
                throw e;
            }
        }
        try {
            run.handOver(deployment ->
                    cluster.submit(deployment, submission.secrets().apply(deployment), submission));
        } catch (RuntimeException e) {
            running.ifPresent(old -> observer.notice(name + " has been stopped, and its new version has not started."));
            throw e;
        }
    }

    public static void requireServer(String name, Plan.Site site) {
        if (!site.address().startsWith("postgres://")) {
            boolean isDefault = name.equals(Sites.DEFAULT);
            throw new Refusal(
                    (isDefault ? "the default store" : "the site of " + name) + " is the SQLite file " + site.address()
                            + ". A cluster's workers run on any of its machines, and SQLite cannot share a file or its locks between machines. Give "
                            + (isDefault ? "--store " : "--site " + name + "=") + "postgres://..., or use 'klaim run'");
        }
    }

    /** Either the address or the id must match: a moved store keeps its id, and a replaced one its address. */
    private void requireSameStore(Submitted running) {
        if (running.store().address().equals(sites.address(Sites.DEFAULT))) {
            return;
        }
        try {
            if (running.store().store().equals(sites.open(Sites.DEFAULT, false).id())) {
                return;
            }
        } catch (StoreException.Absent e) {
            // A store that does not exist is not the one that the topology uses.
        }
        throw new Refusal("the cluster already runs " + running.program() + " on another store, "
                + running.store().address() + ". Stop that one first, or give this one another --name");
    }

    public void stop(String name) {
        stop(cluster.find(name).orElseThrow(() -> new RunFailure("the cluster runs no program named '" + name + "'")));
    }

    /** Stops the spouts, waits until the stores show no batch in flight, and finishes here what the workers left. */
    private void stop(Submitted topology) {
        Optional<PlanInForce> plan = plan(topology);
        cluster.kill(topology, grace);
        pause(KILL_DELAY);
        boolean hurried = false;
        while (cluster.has(topology)) {
            if (!hurried && plan.filter(TopologyDeployer::isQuiet).isPresent()) {
                cluster.kill(topology, Duration.ZERO);
                hurried = true;
            }
            pause(POLL);
        }
        try {
            plan.ifPresent(it -> it.job(new Supervisor(observer), RunOptions.DEFAULT_BATCH, topology.checkpoint())
                    .finish());
            plan.ifPresent(it -> forgetWorkers(topology.program()));
        } catch (StoreException | RunFailure | Refusal e) {
            observer.notice(e.getMessage() + "; the next run finishes the batches in flight");
        }
    }

    /** Storm kills them, so they cannot say themselves that they have ended. */
    private void forgetWorkers(String program) {
        sites.open(Sites.DEFAULT, false).execute(transaction -> transaction.copies().of(program).stream()
                .filter(Copies.Copy::onCluster)
                .forEach(copy -> transaction.copies().remove(copy.id())));
    }

    private Optional<PlanInForce> plan(Submitted topology) {
        try {
            return Optional.of(PlanInForce.find(topology.program(), topology.planId(), sites));
        } catch (StoreException | RunFailure | Refusal e) {
            observer.notice("The stores do not show the topology's work (" + e.getMessage() + "), so it gets "
                    + grace.toSeconds() + " s to end it.");
            return Optional.empty();
        }
    }

    private static void pause(Duration time) {
        if (!StoreAccess.pause(time.toMillis())) {
            throw new RunFailure("interrupted while the topology was stopping");
        }
    }

    private static boolean isQuiet(PlanInForce plan) {
        try {
            return plan.isQuiet();
        } catch (StoreException e) {
            return false;
        }
    }
}
