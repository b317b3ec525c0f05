package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.FilterOptions;
import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.JsonObject;
import io.klaimflow.cli.output.Printable;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TextTable;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.admin.ChangeResult;
import io.klaimflow.runtime.admin.WaiterAdmin;
import io.klaimflow.runtime.event.HistoryRef;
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
    static final class Show extends Subcommand {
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

        @Override
        int run(Terminal terminal) {
            long fallback = json ? Long.MAX_VALUE : SHOWN_PER_ACTION;
            long most = limit == null ? fallback : OptionValues.number("--limit", limit, 1, Long.MAX_VALUE);
            long now = System.currentTimeMillis();
            try (Sites sites = sites(terminal)) {
                WaiterAdmin waiting = new WaiterAdmin(sites);
                List<WaiterAdmin.Spot> spots = waiting.spots(only.filter());
                if (json) {
                    JsonObject.printArray(
                            terminal, array -> waiting.list(spots, most, one -> array.accept(json(one, now))));
                } else if (spots.isEmpty()) {
                    terminal.say("Nothing is waiting.");
                } else {
                    Map<WaiterAdmin.Spot, TextTable> tables = new LinkedHashMap<>();
                    spots.forEach(spot -> tables.put(spot, heading()));
                    waiting.list(spots, most, one -> addRow(Objects.requireNonNull(tables.get(one.spot())), one, now));
                    terminal.print(tables.entrySet().stream()
                            .map(table -> text(table.getKey(), table.getValue(), most))
                            .collect(Collectors.joining("\n")));
                }
            }
            return ExitStatus.DONE;
        }

        private static JsonObject json(WaiterAdmin.Entry instance, long now) {
            OptionalLong millis = instance.deadlineMillis();
            String deadline = millis.isEmpty()
                    ? null
                    : Instant.ofEpochMilli(millis.getAsLong()).toString();
            return new JsonObject()
                    .add("id", instance.ref().toString())
                    .add("site", instance.ref().site())
                    .add("instance", HistoryRef.idOf(instance.history()))
                    .add("program", instance.spot().program())
                    .add("file", instance.spot().line().file())
                    .add("line", instance.spot().line().number())
                    .add("action", instance.spot().action())
                    .add("space", instance.space())
                    .add("template", instance.template())
                    .add(
                            "awaited",
                            Value.Seq.of(instance.awaited().stream()
                                    .<Value>map(wanted -> Value.Obj.of(Map.of(
                                            "space", new Value.Str(wanted.space()),
                                            "template", new Value.Str(wanted.template()))))
                                    .toList()))
                    .add("bindings", instance.bindings())
                    .add("since", Instant.ofEpochMilli(instance.sinceMillis()).toString())
                    .add("age_ms", Math.max(0, now - instance.sinceMillis()))
                    .add("deadline", deadline);
        }

        private static TextTable heading() {
            TextTable table = new TextTable();
            table.add("  ID", "WAITS FOR", "AGE", "DEADLINE", "BINDINGS");
            return table;
        }

        private static void addRow(TextTable table, WaiterAdmin.Entry instance, long now) {
            String deadline = "none";
            if (instance.deadlineMillis().isPresent()) {
                long left = instance.deadlineMillis().getAsLong() - now;
                deadline = left > 0 ? "in " + Humanize.span(left) : "due";
            }
            table.add(
                    "  " + instance.ref(),
                    instance.awaited().isEmpty()
                            ? "its timer"
                            : instance.awaited().stream()
                                    .map(wanted -> Humanize.shorten(wanted.template()) + "@" + wanted.space())
                                    .collect(Collectors.joining(" or ")),
                    Humanize.span(now - instance.sinceMillis()),
                    deadline,
                    Humanize.bindings(instance.bindings()));
        }

        private static String text(WaiterAdmin.Spot spot, TextTable table, long most) {
            String title = spot.program() + ", " + spot.line() + ": " + Humanize.number(spot.count()) + " waiting at "
                    + spot.action();
            String rest = spot.count() > most
                    ? "  and " + Humanize.number(spot.count() - most) + " more; --limit shows them\n"
                    : "";
            return Printable.line(title) + "\n" + table.take() + rest;
        }
    }

    @Command(description = "Turn waiting instances into dead letters.")
    static final class Cancel extends ChangeCommand {
        @Override
        ChangeResult change(Sites sites) {
            WaiterAdmin waiting = new WaiterAdmin(sites);
            return waiting.cancel(selected(waiting::refs), System.currentTimeMillis());
        }

        @Override
        String report(int done) {
            return "Cancelled " + Humanize.count(done, "instance")
                    + " into dead letters; 'klaim dead retry' lets one wait again.";
        }
    }
}
