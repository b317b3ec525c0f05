package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ClusterOptions;
import io.klaimflow.cli.options.SiteOptions;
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

    @Mixin
    SiteOptions where = new SiteOptions();

    @Override
    int run(Invocation invocation) {
        Duration grace = storm.grace();
        RemoteCluster cluster = storm.cluster(invocation.environment());
        try (Sites sites = where.sites(invocation.environment())) {
            ClusterOptions.deployer(cluster, sites, grace, invocation.terminal())
                    .stop(name);
        }
        invocation.terminal().say(name + " stopped.");
        return ExitStatus.DONE;
    }
}
