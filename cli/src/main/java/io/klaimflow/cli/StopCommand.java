package io.klaimflow.cli;

import io.klaimflow.runtime.error.RunFailure;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.storm.Cluster;
import java.time.Duration;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Stop a program on a Storm cluster, once its work in flight has ended.")
final class StopCommand extends Action {
    @Parameters(index = "0", paramLabel = "NAME", description = "The program's name.")
    String name = "";

    @Mixin
    ClusterOptions storm = new ClusterOptions();

    @Mixin
    SiteOptions where = new SiteOptions();

    @Override
    int run(Invocation invocation) {
        Duration grace = storm.grace();
        Cluster cluster = storm.cluster(invocation);
        try (Sites sites = where.sites(invocation)) {
            Cluster.Submitted topology = cluster.find(name)
                    .orElseThrow(() -> new RunFailure("the cluster runs no program named '" + name + "'"));
            new Landing(cluster, topology, sites, invocation.terminal()).complete(grace);
        }
        invocation.terminal().say(name + " stopped.");
        return Exit.DONE;
    }
}
