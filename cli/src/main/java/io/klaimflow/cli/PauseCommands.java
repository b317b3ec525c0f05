package io.klaimflow.cli;

import io.klaimflow.runtime.admin.PauseAdmin;
import io.klaimflow.runtime.site.Sites;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code klaim pause} and {@code klaim resume}. */
final class PauseCommands {
    private PauseCommands() {}

    private abstract static class Switch extends Action {
        @Parameters(index = "0", paramLabel = "NAME", description = "The program's name in the store.")
        String name = "";

        @Mixin
        SiteOptions where = new SiteOptions();

        int set(Invocation invocation, boolean paused, String ifChanged, String ifNot) {
            try (Sites sites = where.sites(invocation).forWriting()) {
                invocation.terminal().say(PauseAdmin.set(sites, name, paused) ? ifChanged : ifNot);
            }
            return Exit.DONE;
        }
    }

    @Command(description = "Keep a program from starting new work, wherever it runs.")
    static final class Hold extends Switch {
        @Override
        int run(Invocation invocation) {
            return set(
                    invocation,
                    true,
                    "Paused " + name + ". Batches and calls in flight will finish.",
                    name + " is paused already.");
        }
    }

    @Command(description = "Let a paused program go on.")
    static final class Resume extends Switch {
        @Override
        int run(Invocation invocation) {
            return set(invocation, false, "Resumed " + name + ".", name + " is not paused.");
        }
    }
}
