package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.runtime.protocol.takeover.GapRepair;
import io.klaimflow.runtime.site.Sites;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Go on after a store was restored or replaced, and say what may be lost or repeated.")
final class AcceptGapCommand extends Subcommand {
    @Mixin
    ProgramFile source = new ProgramFile();

    @Override
    int run(Terminal terminal) {
        String name = source.name();
        try (Sites sites = sites(terminal)) {
            List<String> consequences = GapRepair.accept(name, sites);
            consequences.forEach(terminal::say);
            String unchanged = "The stores show no gap for " + name + "; nothing was changed.";
            terminal.say(consequences.isEmpty() ? unchanged : "Accepted. " + name + " can run again.");
        }
        return ExitStatus.DONE;
    }
}
