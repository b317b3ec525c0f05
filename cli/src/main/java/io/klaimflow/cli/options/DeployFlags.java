package io.klaimflow.cli.options;

import io.klaimflow.runtime.protocol.takeover.DeployGuard;
import picocli.CommandLine.Option;

/** What a start may do that is otherwise taken for a mistake. */
public final class DeployFlags {
    @Option(
            names = "--rollback",
            description = "Make this text the latest, even while one that came after it is running.")
    boolean rollback;

    @Option(names = "--new", description = "Run as another program than one with these processes under another name.")
    boolean isNew;

    public DeployGuard.Intent intent() {
        return new DeployGuard.Intent(rollback, isNew);
    }
}
