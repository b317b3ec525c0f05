package io.klaimflow.cli;

import io.klaimflow.runtime.admin.ChangeResult;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A command that does something to dead letters or waiting instances, given by id or all at once. */
abstract class ChangeAction extends Action {
    private static final int IDS_SHOWN = 5;

    @Parameters(paramLabel = "ID", arity = "0..*", description = "As listed: 17, or SITE:17.")
    List<String> ids = new ArrayList<>();

    @Option(names = "--all", description = "All that are there now.")
    boolean all;

    @Mixin
    FilterOptions only = new FilterOptions();

    @Mixin
    SiteOptions where = new SiteOptions();

    abstract List<InstanceRef> findAll(Sites sites, InstanceFilter filter);

    abstract ChangeResult change(Sites sites, List<InstanceRef> refs);

    abstract String report(int done);

    @Override
    final int run(Invocation invocation) {
        InstanceFilter filter = only.filter();
        if (all != ids.isEmpty()) {
            throw new Refusal("give either ids or --all");
        }
        if (!all && !filter.equals(InstanceFilter.NONE)) {
            throw new Refusal("--program and --line go with --all");
        }
        List<InstanceRef> given = ids.stream().map(InstanceRef::parse).toList();
        try (Sites sites = where.sites(invocation).forWriting()) {
            ChangeResult changes = change(sites, all ? findAll(sites, filter) : given);
            changes.refused().forEach((reason, refs) -> invocation.terminal().error(name(refs) + ": " + reason));
            if (changes.done() > 0 || changes.refused().isEmpty()) {
                invocation.terminal().say(report(changes.done()));
            }
            return changes.refused().isEmpty() ? Exit.DONE : Exit.REFUSED;
        }
    }

    private static String name(List<InstanceRef> refs) {
        return refs.stream().limit(IDS_SHOWN).map(InstanceRef::toString).collect(Collectors.joining(", "))
                + (refs.size() > IDS_SHOWN ? " and " + Words.number(refs.size() - IDS_SHOWN) + " more" : "");
    }
}
