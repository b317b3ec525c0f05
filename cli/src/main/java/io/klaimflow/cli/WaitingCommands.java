package io.klaimflow.cli;

import io.klaimflow.runtime.admin.ChangeResult;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.admin.WaiterAdmin;
import io.klaimflow.runtime.site.Sites;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code klaim waiting}. */
final class WaitingCommands {
    private WaitingCommands() {}

    @Command(
            description = "List the instances that wait for a tuple or a timer, by line.",
            footer = "%nSee also 'klaim waiting cancel'.")
    static final class Show extends Action {
        private static final int SHOWN_PER_ACTION = 20;

        @Option(names = "--json", description = "Print one JSON array, oldest first, with every value in full.")
        boolean json;

        @Option(
                names = "--limit",
                paramLabel = "N",
                description = "The most to show for each action. Default: 20, or all with --json.")
        @Nullable
        String limit;

        @Mixin
        FilterOptions only = new FilterOptions();

        @Mixin
        SiteOptions where = new SiteOptions();

        @Override
        int run(Invocation invocation) {
            Terminal terminal = invocation.terminal();
            long fallback = json ? Long.MAX_VALUE : SHOWN_PER_ACTION;
            long most = limit == null ? fallback : Arguments.number("--limit", limit, 1, Long.MAX_VALUE);
            long now = System.currentTimeMillis();
            try (Sites sites = where.sites(invocation)) {
                WaiterAdmin waiting = new WaiterAdmin(sites);
                List<WaiterAdmin.Spot> spots = waiting.spots(only.filter());
                if (json) {
                    JsonObject.printArray(
                            terminal, array -> waiting.list(spots, most, one -> array.accept(json(one, now))));
                } else if (spots.isEmpty()) {
                    terminal.say("Nothing is waiting.");
                } else {
                    Map<WaiterAdmin.Spot, Table> tables = new LinkedHashMap<>();
                    spots.forEach(spot -> tables.put(spot, heading()));
                    waiting.list(spots, most, one -> addRow(Objects.requireNonNull(tables.get(one.spot())), one, now));
                    terminal.print(tables.entrySet().stream()
                            .map(table -> text(table.getKey(), table.getValue(), most))
                            .collect(Collectors.joining("\n")));
                }
            }
            return Exit.DONE;
        }

        private static JsonObject json(WaiterAdmin.Entry instance, long now) {
            OptionalLong deadline = instance.deadlineMillis();
            return new JsonObject()
                    .add("id", instance.ref().toString())
                    .add("site", instance.ref().site())
                    .add("program", instance.spot().program())
                    .add("line", instance.spot().line())
                    .add("action", instance.spot().action())
                    .add("space", instance.space())
                    .add("template", instance.template())
                    .add("bindings", instance.bindings())
                    .add("since", Instant.ofEpochMilli(instance.sinceMillis()).toString())
                    .add("age_ms", Math.max(0, now - instance.sinceMillis()))
                    .add(
                            "deadline",
                            deadline.isEmpty()
                                    ? null
                                    : Instant.ofEpochMilli(deadline.getAsLong()).toString());
        }

        private static Table heading() {
            Table table = new Table();
            table.add("  ID", "WAITS FOR", "AGE", "DEADLINE", "BINDINGS");
            return table;
        }

        private static void addRow(Table table, WaiterAdmin.Entry instance, long now) {
            String deadline = "none";
            if (instance.deadlineMillis().isPresent()) {
                long left = instance.deadlineMillis().getAsLong() - now;
                deadline = left > 0 ? "in " + Words.span(left) : "due";
            }
            table.add(
                    "  " + instance.ref(),
                    instance.template() == null
                            ? "its timer"
                            : Words.shorten(instance.template()) + "@" + instance.space(),
                    Words.span(now - instance.sinceMillis()),
                    deadline,
                    Words.bindings(instance.bindings()));
        }

        private static String text(WaiterAdmin.Spot spot, Table table, long most) {
            String title = spot.program() + ", line " + spot.line() + ": " + Words.number(spot.count()) + " waiting at "
                    + spot.action();
            String rest = spot.count() > most
                    ? "  and " + Words.number(spot.count() - most) + " more; --limit shows them\n"
                    : "";
            return Printable.line(title) + "\n" + table.take() + rest;
        }
    }

    @Command(description = "Turn waiting instances into dead letters.")
    static final class Cancel extends ChangeAction {
        @Override
        List<InstanceRef> findAll(Sites sites, InstanceFilter filter) {
            return new WaiterAdmin(sites).refs(filter);
        }

        @Override
        ChangeResult change(Sites sites, List<InstanceRef> refs) {
            return new WaiterAdmin(sites).cancel(refs, System.currentTimeMillis());
        }

        @Override
        String report(int done) {
            return "Cancelled " + Words.count(done, "instance")
                    + " into dead letters; 'klaim dead retry' lets one wait again.";
        }
    }
}
