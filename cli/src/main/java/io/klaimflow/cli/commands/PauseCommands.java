package io.klaimflow.cli.commands;

import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.runtime.admin.PauseAdmin;
import io.klaimflow.runtime.site.Sites;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code klaim pause} and {@code klaim resume}. */
final class PauseCommands {
    private PauseCommands() {}

    private abstract static class SetPaused extends Subcommand {
        @Parameters(index = "0", paramLabel = "NAME", description = "The program's name in the store.")
        String name = "";

        int set(Terminal terminal, boolean paused, String ifChanged, String ifNot) {
            try (Sites sites = sites(terminal).forWriting()) {
                terminal.say(PauseAdmin.set(sites, name, paused) ? ifChanged : ifNot);
            }
            return ExitStatus.DONE;
        }
    }

    @Command(description = "Keep a program from starting new work, wherever it runs.")
    static final class Pause extends SetPaused {
        @Override
        int run(Terminal terminal) {
            String paused = "Paused " + name + ". Batches and calls in flight will finish.";
            return set(terminal, true, paused, name + " is paused already.");
        }
    }

    @Command(description = "Let a paused program go on.")
    static final class Resume extends SetPaused {
        @Override
        int run(Terminal terminal) {
            return set(terminal, false, "Resumed " + name + ".", name + " is not paused.");
        }
    }
}
