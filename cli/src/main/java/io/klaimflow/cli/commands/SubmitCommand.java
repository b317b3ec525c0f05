package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ClusterOptions;
import io.klaimflow.cli.options.DeployFlags;
import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.options.PlanFlags;
import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.options.WorkerSites;
import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.RunReporter;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.lang.code.Locality;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.Run;
import io.klaimflow.runtime.RunOptions;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.plan.Plan;
import io.klaimflow.runtime.protocol.lane.Deployment;
import io.klaimflow.runtime.site.Settings;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.storm.RemoteCluster;
import io.klaimflow.storm.Submission;
import io.klaimflow.storm.TopologyDeployer;
import io.klaimflow.storm.WorkerVariables;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.jar.JarFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "Start a program on a Storm cluster, or upgrade the one that runs there.")
final class SubmitCommand extends Subcommand {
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

    @Mixin
    DeployFlags deploy = new DeployFlags();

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

    @Override
    int run(Terminal terminal) {
        RunOptions options = new RunOptions(
                shape.plan(), shape.batch(), Optional.empty(), Duration.ZERO, List.of(), deploy.intent());
        OptionalInt processes = workers == null
                ? OptionalInt.empty()
                : OptionalInt.of((int) OptionValues.number("--workers", workers, 1, MAX_WORKERS));
        Duration grace = storm.grace();
        String name = source.name();
        Program program = source.compile(terminal);
        CliEnvironment environment = terminal.environment();
        try (Sites sites = where.sites(environment).forWriting()) {
            where.warnOfUndeclared(program, terminal);
            Run run = new Run(name, program, sites, options, new RunReporter(terminal, false));
            Plan preview = run.validate();
            preview.sites().forEach(TopologyDeployer::requireServer);
            WorkerVariables variables = new WorkerVariables(workerEnv);
            Settings settings = where.settings(environment, variables.placeholders());
            variables.requireUsed(settings);
            TopologyDeployer deployer = ClusterOptions.deployer(storm.cluster(environment), sites, grace, terminal);
            Function<Deployment, String> secrets = it -> WorkerSites.pack(settings, it.plan(), it.texts(), sites);
            Path topologyJar = topologyJar(environment);
            Submission submission = new Submission(
                    options,
                    new WorkerSites(variables, environment.env()),
                    secrets,
                    processes,
                    topologyJar,
                    where.classpath(environment));
            deployer.submit(run, preview, submission);
        }
        terminal.say(name + " submitted as the topology " + RemoteCluster.topologyName(name) + ".");
        if (program.localities().values().stream().anyMatch(locality -> locality.kind() instanceof Locality.Webhook)) {
            terminal.say("note: a cluster serves no webhooks; run 'klaim listen " + source.file + "' beside it");
        }
        return ExitStatus.DONE;
    }

    private Path topologyJar(CliEnvironment environment) {
        // `storm jar` sets the property.
        String named = jar != null ? jar : System.getProperty("storm.jar");
        Path path = named != null ? environment.path(named) : ownJar().resolveSibling(JAR);
        try (JarFile file = new JarFile(path.toFile())) {
            if (file.getEntry("io/klaimflow/storm/RemoteCluster.class") != null) {
                return path;
            }
        } catch (IOException e) {
            // An unreadable file gets the same message as a jar of something else.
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
