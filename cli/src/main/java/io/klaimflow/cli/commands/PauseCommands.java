package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.SiteOptions;
import io.klaimflow.runtime.admin.PauseAdmin;
import io.klaimflow.runtime.site.Sites;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code klaim pause} and {@code klaim resume}. */
final class PauseCommands {
    private PauseCommands() {}

    private abstract static class SetPaused extends Subcommand {
        @Parameters(index = "0", paramLabel = "NAME", description = "The program's name in the store.")
        String name = "";

        @Mixin
        SiteOptions where = new SiteOptions();

        int set(Invocation invocation, boolean paused, String ifChanged, String ifNot) {
            try (Sites sites = where.sites(invocation.environment()).forWriting()) {
                invocation.terminal().say(PauseAdmin.set(sites, name, paused) ? ifChanged : ifNot);
            }
            return ExitStatus.DONE;
        }
    }

    @Command(description = "Keep a program from starting new work, wherever it runs.")
    static final class Hold extends SetPaused {
        @Override
        int run(Invocation invocation) {
            String paused = "Paused " + name + ". Batches and calls in flight will finish.";
            return set(invocation, true, paused, name + " is paused already.");
        }
    }

    @Command(description = "Let a paused program go on.")
    static final class Resume extends SetPaused {
        @Override
        int run(Invocation invocation) {
            return set(invocation, false, "Resumed " + name + ".", name + " is not paused.");
        }
    }
}
