package io.klaimflow.cli.options;

import io.klaimflow.cli.output.CliEnvironment;
import io.klaimflow.cli.output.RunReporter;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.storm.ClusterConfig;
import io.klaimflow.storm.RemoteCluster;
import io.klaimflow.storm.TopologyDeployer;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which Storm cluster to use, and how long a topology on it gets to finish its work when it is stopped. */
public final class ClusterOptions {
    private static final Pattern ADDRESS = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d+))?");

    @Option(
            names = "--nimbus",
            paramLabel = "HOST:PORT",
            description = "The cluster's Nimbus. Default: what storm.yaml says.")
    @Nullable
    String nimbus;

    @Option(
            names = "--storm-config",
            paramLabel = "FILE",
            description = "Storm's settings. Default: ~/.storm/storm.yaml, if present.")
    @Nullable
    String stormConfig;

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            description = "The most time that a running topology gets to end its work in flight. Default: 30s.")
    String wait = "30s";

    /** Connects to nothing yet. */
    public RemoteCluster cluster(CliEnvironment environment) {
        Optional<Path> file = Optional.ofNullable(stormConfig).map(environment::path);
        if (file.isPresent() && !Files.isRegularFile(file.get())) {
            throw new Refusal("--storm-config names '" + stormConfig + "', which is no file");
        }
        Path home = environment.path(environment.env().getOrDefault("HOME", System.getProperty("user.home")));
        return new RemoteCluster(
                ClusterConfig.read(Optional.ofNullable(nimbus).map(ClusterOptions::address), file, home));
    }

    public static TopologyDeployer deployer(RemoteCluster cluster, Sites sites, Duration grace, Terminal terminal) {
        return new TopologyDeployer(cluster, sites, new RunReporter(terminal, false), grace);
    }

    public Duration grace() {
        return OptionValues.duration("--wait", wait);
    }

    private static InetSocketAddress address(String given) {
        Matcher parts = ADDRESS.matcher(given);
        if (!parts.matches()) {
            throw new Refusal("--nimbus needs HOST:PORT, as in nimbus.example:6627");
        }
        String port = Objects.requireNonNullElse(parts.group(2), "6627");
        return InetSocketAddress.createUnresolved(
                parts.group(1), (int) OptionValues.number("the port of --nimbus", port, 1, 65_535));
    }
}
