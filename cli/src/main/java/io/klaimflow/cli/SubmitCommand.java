package io.klaimflow.cli;

import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.Run;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.StoreException;
import io.klaimflow.storm.Cluster;
import io.klaimflow.storm.Submission;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Start a program on a Storm cluster, or upgrade the one that runs there.")
final class SubmitCommand extends Action {
    private static final int MAX_WORKERS = 1000;
    private static final String JAR = "klaim-topology.jar";

    @Mixin
    ProgramFile source = new ProgramFile();

    @Mixin
    ClusterOptions storm = new ClusterOptions();

    @Option(names = "--workers", paramLabel = "N", description = "Worker processes. Default: topology.workers, or 1.")
    @Nullable
    String workers;

    @Mixin
    PlanFlags shape = new PlanFlags();

    @Option(
            names = "--worker-env",
            paramLabel = "VARIABLE",
            description = "Do not send this variable of klaim.toml; the workers read their own. Repeats.")
    List<String> workerEnv = new ArrayList<>();

    @Option(
            names = "--jar",
            paramLabel = "FILE",
            description = "The topology jar. Default: the one that was built with this command.")
    @Nullable
    String jar;

    @Mixin
    SiteOptions where = new SiteOptions();

    @Override
    int run(Invocation invocation) {
        RunOptions options = new RunOptions(shape.plan(), shape.batch(), Optional.empty(), Duration.ZERO, List.of());
        OptionalInt processes = workers == null
                ? OptionalInt.empty()
                : OptionalInt.of((int) Arguments.number("--workers", workers, 1, MAX_WORKERS));
        Duration grace = storm.grace();
        String name = source.name();
        Program program = source.compile(invocation).orElse(null);
        if (program == null) {
            return Exit.REFUSED;
        }
        Terminal terminal = invocation.terminal();
        try (Sites sites = where.sites(invocation).forWriting()) {
            where.warnOfUndeclared(program, terminal);
            Run.validate(name, program, sites, options);
            Plan preview = Run.preview(name, program, sites, options.plan());
            preview.sites().forEach(SubmitCommand::requireServer);
            WorkerSites opener = new WorkerSites(workerEnv);
            Settings settings = opener.marked(where, invocation);
            Cluster cluster = storm.cluster(invocation);
            Path topologyJar = topologyJar(invocation);

            Optional<Cluster.Submitted> running = cluster.find(name);
            if (running.isPresent()) {
                // A wrong password must not cost the running version its life.
                requireSameStore(running.get(), sites);
                preview.sites().keySet().forEach(site -> sites.open(site, true));
                terminal.say("Stopping the " + name + " that runs now.");
                try {
                    new Landing(cluster, running.get(), sites, terminal).complete(grace);
                } catch (RuntimeException e) {
                    terminal.say(name + " may have been stopped, and its new version has not started.");
                    throw e;
                }
            }
            try {
                Deployment deployment = new Run(name, program, sites, options, new Monitor(terminal, false))
                        .takeOver()
                        .orElseThrow()
                        .get(0)
                        .deployment();
                cluster.submit(new Submission(
                        deployment,
                        options.batch(),
                        options.plan().checkpoint(),
                        opener,
                        WorkerSites.pack(settings, deployment.plan(), deployment.texts(), sites),
                        processes,
                        topologyJar,
                        where.classpath(invocation)));
            } catch (RuntimeException e) {
                running.ifPresent(
                        old -> terminal.say(name + " has been stopped, and its new version has not started."));
                throw e;
            }
        }
        terminal.say(name + " submitted as the topology " + Cluster.topologyName(name) + ".");
        return Exit.DONE;
    }

    private static void requireServer(String name, Plan.Site site) {
        if (!site.address().startsWith("postgres://")) {
            boolean isDefault = name.equals(Sites.DEFAULT);
            throw new Refusal(
                    (isDefault ? "the default store" : "the site of " + name) + " is the SQLite file " + site.address()
                            + ". A cluster's workers run on any of its machines, and SQLite cannot share a file or its locks between machines. Give "
                            + (isDefault ? "--store " : "--site " + name + "=") + "postgres://..., or use 'klaim run'");
        }
    }

    /** A store that was moved keeps its id, and one that was replaced its address. */
    private static void requireSameStore(Cluster.Submitted running, Sites sites) {
        if (running.store().address().equals(sites.address(Sites.DEFAULT))) {
            return;
        }
        try {
            if (running.store().store().equals(sites.open(Sites.DEFAULT, false).id())) {
                return;
            }
        } catch (StoreException.Absent e) {
            // Then it is another.
        }
        throw new Refusal("the cluster already runs " + running.program() + " on another store, "
                + running.store().address() + ". Stop that one first, or give this one another --name");
    }

    private Path topologyJar(Invocation invocation) {
        // `storm jar` sets the property.
        String named = jar != null ? jar : System.getProperty("storm.jar");
        Path path = named != null ? invocation.path(named) : ownJar().resolveSibling(JAR);
        try (JarFile file = new JarFile(path.toFile())) {
            if (file.getEntry("io/klaimflow/storm/Cluster.class") != null) {
                return path;
            }
        } catch (IOException e) {
            // The advice is the same.
        }
        throw new Refusal(path + " is missing or is no topology jar; 'mvn package' makes topology/target/" + JAR
                + ", which --jar can name");
    }

    private static Path ownJar() {
        try {
            return Path.of(SubmitCommand.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
