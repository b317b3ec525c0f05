package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ClusterOptions;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.storm.RemoteCluster;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Stop a program on a Storm cluster, once its work in flight has ended.")
final class StopCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The program's name.")
    String name = "";

    @Mixin
    ClusterOptions storm = new ClusterOptions();

    @Override
    int run(Terminal terminal) {
        Duration grace = storm.grace();
        RemoteCluster cluster = storm.cluster(terminal.environment());
        try (Sites sites = sites(terminal)) {
            ClusterOptions.deployer(cluster, sites, grace, terminal).stop(name);
        }
        terminal.say(name + " stopped.");
        return ExitStatus.DONE;
    }
}
