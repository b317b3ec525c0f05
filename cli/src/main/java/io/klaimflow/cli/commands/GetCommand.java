package io.klaimflow.cli.commands;

import io.klaimflow.api.internal.Lifetime;
import io.klaimflow.api.internal.Naming;
import io.klaimflow.cli.options.ColumnLists;
import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.options.OutputOptions;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TuplePrinter;
import io.klaimflow.lang.Klaim;
import io.klaimflow.lang.Rejected;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.admin.SpaceAdmin;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import java.util.ArrayList;
import java.util.List;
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

    @Option(
            names = "--columns",
            paramLabel = "NAME,...",
            description = "Print this header above CSV, TSV or a table. Default for a table: the space's columns.")
    List<String> columns = new ArrayList<>();

    @Mixin
    OutputOptions output = new OutputOptions();

    @Override
    int run(Terminal terminal) {
        SpaceAdmin.Query query = new SpaceAdmin.Query(
                Naming.space(space),
                template == null ? null : pattern(template),
                limit == null ? Long.MAX_VALUE : OptionValues.number("--limit", limit, 1, Long.MAX_VALUE),
                take);
        TuplePrinter printer = output.printers(
                        terminal, ColumnLists.parse(columns, List.of()).plain())
                .apply(space);
        try (Sites sites = sites(terminal)) {
            SpaceAdmin spaces = new SpaceAdmin(take ? sites.forWriting() : sites);
            if (wait == null) {
                if (spaces.get(query, printer) == 0 && terminal.environment().outIsTerminal()) {
                    String note = template == null ? space + " is empty." : "Nothing in " + space + " matches.";
                    terminal.say(note);
                }
            } else if (!new Lifetime()
                    .repeat(
                            () -> spaces.exists(space) && spaces.find(query, printer) > 0,
                            OptionValues.duration("--wait", wait))) {
                String missing = spaces.exists(space) ? "" : "; there is no such space";
                terminal.error("nothing in " + space + " matched within " + wait + missing);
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
