package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ConsoleOptions;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import java.util.concurrent.Semaphore;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Serve the web console, metrics and health of the stores, until stopped.")
final class ConsoleCommand extends Subcommand {
    @Mixin
    ConsoleOptions console = new ConsoleOptions();

    @Override
    int run(Terminal terminal) {
        Semaphore stops = new Semaphore(0);
        terminal.stopRequests().during(stops::release, () -> {
            ConsoleOptions.Serving served = console.serve(terminal, where);
            stops.acquireUninterruptibly();
            served.close();
        });
        return ExitStatus.DONE;
    }
}
