package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.FilterOptions;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.runtime.admin.ChangeResult;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that does something to dead letters, waiting instances or calls, given by id or all at once. */
abstract class ChangeCommand extends Subcommand {
    private static final int IDS_SHOWN = 5;

    @Parameters(paramLabel = "ID", arity = "0..*", description = "As listed: 17, or SITE:17.")
    List<String> ids = new ArrayList<>();

    @Option(names = "--all", description = "All that are there now.")
    boolean all;

    @Mixin
    FilterOptions only = new FilterOptions();

    private List<InstanceRef> given = List.of();

    abstract ChangeResult change(Sites sites);

    abstract String report(int done);

    /** The given ids, or with {@code --all} what the search finds. */
    final List<InstanceRef> selected(Function<InstanceFilter, List<InstanceRef>> search) {
        return all ? search.apply(only.filter()) : given;
    }

    @Override
    final int run(Terminal terminal) {
        InstanceFilter filter = only.filter();
        if (all != ids.isEmpty()) {
            throw new Refusal("give either ids or --all");
        }
        if (!all && !filter.equals(InstanceFilter.NONE)) {
            throw new Refusal("--program and --line go with --all");
        }
        given = ids.stream().map(InstanceRef::parse).toList();
        try (Sites sites = sites(terminal).forWriting()) {
            ChangeResult changes = change(sites);
            changes.refused().forEach((reason, refs) -> terminal.error(name(refs) + ": " + reason));
            if (changes.done() > 0 || changes.refused().isEmpty()) {
                terminal.say(report(changes.done()));
            }
            return changes.refused().isEmpty() ? ExitStatus.DONE : ExitStatus.REFUSED;
        }
    }

    private static String name(List<InstanceRef> refs) {
        return refs.stream().limit(IDS_SHOWN).map(InstanceRef::toString).collect(Collectors.joining(", "))
                + (refs.size() > IDS_SHOWN ? " and " + Humanize.number(refs.size() - IDS_SHOWN) + " more" : "");
    }
}
