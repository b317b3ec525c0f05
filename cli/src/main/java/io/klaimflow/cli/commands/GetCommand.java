package io.klaimflow.cli.commands;

import io.klaimflow.api.internal.Client;
import io.klaimflow.api.internal.Naming;
import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.options.OutputOptions;
import io.klaimflow.cli.options.SiteOptions;
import io.klaimflow.cli.output.TuplePrinter;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.Rejected;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Print the tuples of a space, oldest first.")
final class GetCommand extends Subcommand {
    @Parameters(index = "0", paramLabel = "SPACE", description = "A locality, or a fresh space's ~name.")
    String space = "";

    @Parameters(index = "1", arity = "0..1", paramLabel = "TEMPLATE", description = "Such as '(_, \"paid\", !n:int)'.")
    @Nullable
    String template;

    @Option(names = "--limit", paramLabel = "N", description = "Print at most this many.")
    @Nullable
    String limit;

    @Option(names = "--take", description = "Remove what is printed.")
    boolean take;

    @Option(
            names = "--wait",
            paramLabel = "DURATION",
            description = "Wait this long for a match, and fail if none comes.")
    @Nullable
    String wait;

    @Mixin
    OutputOptions output = new OutputOptions();

    @Mixin
    SiteOptions where = new SiteOptions();

    @Override
    int run(Invocation invocation) {
        SpaceAdmin.Query query = new SpaceAdmin.Query(
                Naming.space(space),
                template == null ? null : pattern(template),
                limit == null ? Long.MAX_VALUE : OptionValues.number("--limit", limit, 1, Long.MAX_VALUE),
                take);
        TuplePrinter printer = output.printers(invocation.terminal()).apply(space);
        Sites sites = where.sites(invocation.environment());
        try (Client klaim = new Client(take ? sites.forWriting() : sites)) {
            if (wait == null) {
                if (klaim.get(query, printer) == 0 && invocation.environment().outIsTerminal()) {
                    String note = template == null ? space + " is empty." : "Nothing in " + space + " matches.";
                    invocation.terminal().say(note);
                }
            } else if (!klaim.await(query, OptionValues.duration("--wait", wait), printer)) {
                String missing = klaim.exists(space) ? "" : "; there is no such space";
                invocation.terminal().error("nothing in " + space + " matched within " + wait + missing);
                return ExitStatus.FAILED;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return ExitStatus.FAILED;
        }
        printer.finish();
        return ExitStatus.DONE;
    }

    private static Pattern pattern(String template) {
        try {
            return Klaim.pattern(template);
        } catch (Rejected e) {
            throw new Refusal(e.diagnostic().render("template", template).stripTrailing());
        }
    }
}
