package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.ProgramFile;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.RunReporter;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.lang.code.Program;
import io.klaimflow.runtime.WebhookReceiver;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import java.util.concurrent.Semaphore;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Serve a program's webhooks without running it, until stopped.")
final class ListenCommand extends Subcommand {
    @Mixin
    ProgramFile source = new ProgramFile();

    @Override
    int run(Terminal terminal) {
        Program program = source.compile(terminal);
        try (Sites sites = sites(terminal).forWriting()) {
            where.warnOfUndeclared(program, terminal);
            sites.check(program);
            WebhookReceiver receiver =
                    new WebhookReceiver(source.name(), program, sites, new RunReporter(terminal, false), () -> {});
            if (!receiver.hasWebhooks()) {
                throw new Refusal(source.name() + " has no webhook; declare one as in `newloc(hooks : webhook)`");
            }
            Semaphore stops = new Semaphore(0);
            terminal.stopRequests().during(stops::release, () -> {
                try (receiver) {
                    receiver.listen();
                    stops.acquireUninterruptibly();
                }
            });
        }
        return ExitStatus.DONE;
    }
}
