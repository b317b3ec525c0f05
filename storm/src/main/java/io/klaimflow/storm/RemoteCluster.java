package io.klaimflow.storm;

import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.site.Sites;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.storm.Config;
import org.apache.storm.generated.AlreadyAliveException;
import org.apache.storm.generated.AuthorizationException;
import org.apache.storm.generated.Credentials;
import org.apache.storm.generated.InvalidTopologyException;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.NotAliveException;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.SubmitOptions;
import org.apache.storm.generated.TopologyInitialStatus;
import org.apache.storm.thrift.TException;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.NimbusLeaderNotFoundException;
import org.apache.storm.utils.Utils;

/** A client of the Nimbus of a Storm cluster. A request that fails throws a {@link RunFailure}. */
public final class RemoteCluster {
    private static final String PROGRAM = "klaim.program";
    private static final String PLAN = "klaim.plan";
    private static final String CHECKPOINT = "klaim.checkpoint";
    private static final String STORE_ID = "klaim.store.id";
    private static final String STORE_ADDRESS = "klaim.store.address";

    /**
     * A program's topology.
     *
     * @param id Storm's, which no later topology of the program has
     * @param store the default store
     */
    record Submitted(String id, String program, String planId, Plan.Site store, int checkpoint) {}

    private interface Request<T> {
        T to(Nimbus.Iface nimbus) throws TException, IOException;
    }

    private final ClusterConfig config;

    public RemoteCluster(ClusterConfig config) {
        this.config = config;
        ExitGuard.silenceStorm();
    }

    /** Storm refuses some characters in a name, and puts the others into paths and command lines. */
    public static String topologyName(String program) {
        return program.replaceAll("[^A-Za-z0-9_-]", "_");
    }

    /** @throws Refusal if something else has the topology's name */
    Optional<Submitted> find(String program) {
        String name = topologyName(program);
        Optional<Map<String, Object>> found = ask(nimbus -> {
            try {
                return Optional.of(Utils.parseJson(nimbus.getTopologyConf(
                        nimbus.getTopologySummaryByName(name).get_id())));
            } catch (NotAliveException e) {
                return Optional.empty();
            }
        });
        return found.map(settings -> {
            if (!program.equals(settings.get(PROGRAM))) {
                throw new Refusal("the cluster's topology " + name + " is not the program " + program
                        + ", and has been left alone");
            }
            Function<String, String> text = key -> String.valueOf(settings.get(key));
            return new Submitted(
                    text.apply(Config.STORM_ID),
                    program,
                    text.apply(PLAN),
                    new Plan.Site(text.apply(STORE_ADDRESS), text.apply(STORE_ID)),
                    Integer.parseInt(text.apply(CHECKPOINT)));
        });
    }

    /** Stops the spouts now, and has Nimbus remove the topology after the grace. A later call can shorten that. */
    void kill(Submitted topology, Duration grace) {
        KillOptions options = new KillOptions();
        options.set_wait_secs(
                (int) Math.min(Integer.MAX_VALUE, grace.plusMillis(999).toSeconds()));
        ask(nimbus -> {
            try {
                if (has(nimbus, topology)) {
                    nimbus.killTopologyWithOpts(topologyName(topology.program()), options);
                }
            } catch (NotAliveException e) {
                // An earlier grace has just run out.
            }
            return options;
        });
    }

    boolean has(Submitted topology) {
        return ask(nimbus -> has(nimbus, topology));
    }

    private static boolean has(Nimbus.Iface nimbus, Submitted topology) throws TException {
        return nimbus.getTopologySummaries().stream()
                .anyMatch(summary -> summary.get_id().equals(topology.id()));
    }

    /** Returns when Nimbus has the topology. Its workers start after that. */
    void submit(Deployment deployment, String secrets, Submission submission) {
        Plan plan = deployment.plan();
        int checkpoint = submission.options().plan().checkpoint();
        Plan.Site store = Objects.requireNonNull(plan.sites().get(Sites.DEFAULT));
        Config settings = config.forTopology(plan.lanes());
        submission.workers().ifPresent(settings::setNumWorkers);
        settings.put(PROGRAM, plan.program());
        settings.put(PLAN, deployment.id());
        settings.put(CHECKPOINT, Integer.toString(checkpoint));
        settings.put(STORE_ID, store.store());
        settings.put(STORE_ADDRESS, store.address());
        ClusterJob job = new ClusterJob(
                plan.program(), deployment.id(), submission.options().batch(), checkpoint, submission.opener());
        StormTopology topology = Topology.of(plan, job);
        SubmitOptions options = new SubmitOptions(TopologyInitialStatus.ACTIVE);
        options.set_creds(new Credentials(Map.of(ClusterJob.SECRETS, secrets)));
        ask(nimbus -> {
            try (SubmissionFiles files = SubmissionFiles.copy(config, submission.jar(), submission.classpath())) {
                files.submit(topologyName(plan.program()), settings, topology, options);
            }
            return topology;
        });
    }

    private <T> T ask(Request<T> request) {
        try (NimbusClient client =
                NimbusClient.Builder.withConf(config.forClient()).build()) {
            return request.to(client.getClient());
        } catch (NimbusLeaderNotFoundException e) {
            throw new RunFailure("no Nimbus that leads a cluster answers at " + config.nimbus(), e);
        } catch (TException | IOException | RuntimeException e) {
            throw new RunFailure("the request to Nimbus at " + config.nimbus() + " failed: " + explain(e), e);
        }
    }

    private static String explain(Throwable failure) {
        if (failure instanceof AuthorizationException refused) {
            return "not allowed: " + refused.get_msg();
        }
        if (failure instanceof InvalidTopologyException invalid) {
            return invalid.get_msg();
        }
        if (failure instanceof AlreadyAliveException alive) {
            return alive.get_msg();
        }
        return failure.getCause() == null
                ? Objects.toString(failure.getMessage(), failure.toString())
                : explain(failure.getCause());
    }
}
