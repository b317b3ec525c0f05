package io.klaimflow.storm;

import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.site.Sites;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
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

/** A Storm cluster elsewhere, as its Nimbus shows it. What goes wrong with it is a {@link RunFailure}. */
public final class Cluster {
    private static final String PROGRAM = "klaim.program";
    private static final String PLAN = "klaim.plan";
    private static final String CHECKPOINT = "klaim.checkpoint";
    private static final String STORE_ID = "klaim.store.id";
    private static final String STORE_ADDRESS = "klaim.store.address";

    /** Held here because the log manager forgets the settings of a logger that nobody holds. */
    private static final Logger STORM_LOG = Logger.getLogger("org.apache.storm");

    /**
     * A program's topology.
     *
     * @param id Storm's, which no later topology of the program has
     * @param store the default store
     */
    public record Submitted(String id, String program, String planId, Plan.Site store, int checkpoint) {}

    private interface Request<T> {
        T to(Nimbus.Iface nimbus) throws TException, IOException;
    }

    private final ClusterConfig config;

    public Cluster(ClusterConfig config) {
        this.config = config;
        if (STORM_LOG.getLevel() == null) {
            STORM_LOG.setLevel(Level.SEVERE);
            STORM_LOG.setUseParentHandlers(false);
        }
    }

    /** Storm refuses some characters in a name, and puts the others into paths and command lines. */
    public static String topologyName(String program) {
        return program.replaceAll("[^A-Za-z0-9_-]", "_");
    }

    /** @throws Refusal if something else has the topology's name */
    public Optional<Submitted> find(String program) {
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
    public void kill(Submitted topology, Duration grace) {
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

    public boolean has(Submitted topology) {
        return ask(nimbus -> has(nimbus, topology));
    }

    private static boolean has(Nimbus.Iface nimbus, Submitted topology) throws TException {
        return nimbus.getTopologySummaries().stream()
                .anyMatch(summary -> summary.get_id().equals(topology.id()));
    }

    /** Returns when Nimbus has the topology. Its workers start after that. */
    public void submit(Submission submission) {
        Plan plan = submission.deployment().plan();
        Plan.Site store = Objects.requireNonNull(plan.sites().get(Sites.DEFAULT));
        Config settings = config.forTopology(plan.lanes());
        submission.workers().ifPresent(settings::setNumWorkers);
        settings.putAll(Map.of(
                PROGRAM,
                plan.program(),
                PLAN,
                submission.deployment().id(),
                CHECKPOINT,
                Integer.toString(submission.checkpoint()),
                STORE_ID,
                store.store(),
                STORE_ADDRESS,
                store.address()));
        StormTopology topology = Topology.of(
                plan,
                new ClusterJob(
                        plan.program(),
                        submission.deployment().id(),
                        submission.batch(),
                        submission.checkpoint(),
                        submission.opener()));
        SubmitOptions options = new SubmitOptions(TopologyInitialStatus.ACTIVE);
        options.set_creds(new Credentials(Map.of(ClusterJob.SECRETS, submission.secrets())));
        ask(nimbus -> {
            try (Upload upload = Upload.stage(config, submission.jar(), submission.classpath())) {
                upload.submit(topologyName(plan.program()), settings, topology, options);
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
