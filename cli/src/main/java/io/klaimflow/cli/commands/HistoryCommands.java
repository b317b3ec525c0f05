package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.OptionValues;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.JsonObject;
import io.klaimflow.cli.output.Printable;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TextTable;
import io.klaimflow.runtime.admin.HistoryAdmin;
import io.klaimflow.runtime.admin.HistoryEntry;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.error.Refusal;
import io.klaimflow.runtime.site.Sites;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code klaim find}, {@code klaim history} and {@code klaim forget}. */
final class HistoryCommands {
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final String VALUE = "A key, or a field of a starting tuple. 4711 is both the number and the text.";

    private HistoryCommands() {}

    private static String time(long millis) {
        return TIME.format(Instant.ofEpochMilli(millis));
    }

    private static JsonObject json(HistoryAdmin.Summary summary) {
        return new JsonObject()
                .add("id", summary.id())
                .add("program", summary.program())
                .add("state", summary.state().word())
                .add("file", summary.at().line().file())
                .add("line", summary.at().line().number())
                .add("action", summary.at().action())
                .add("tuple", summary.tuple())
                .add("key", summary.key())
                .add("started", Instant.ofEpochMilli(summary.startedMillis()).toString())
                .add("updated", Instant.ofEpochMilli(summary.lastMillis()).toString());
    }

    @Command(
            description = "List the instances that began with a value, newest first.",
            footer = "%nSee also 'klaim history'.")
    static final class Find extends Subcommand {
        @Parameters(index = "0", paramLabel = "VALUE", description = VALUE)
        String value = "";

        @Option(names = "--json", description = "Print one JSON array.")
        boolean json;

        @Option(names = "--program", paramLabel = "NAME", description = "Only those of this program.")
        @Nullable
        String program;

        @Option(names = "--limit", paramLabel = "N", description = "The most to list. Default: 1000.")
        String limit = "1000";

        @Override
        int run(Terminal terminal) {
            int most = (int) OptionValues.number("--limit", limit, 1, 100_000);
            try (Sites sites = sites(terminal)) {
                HistoryAdmin histories = new HistoryAdmin(sites);
                List<HistoryAdmin.Summary> found = histories.find(value, program, most + 1);
                List<HistoryAdmin.Summary> shown = found.subList(0, Math.min(most, found.size()));
                if (json) {
                    JsonObject.printArray(terminal, array -> shown.forEach(summary -> array.accept(json(summary))));
                } else if (shown.isEmpty()) {
                    terminal.say("No recorded instance began with that value.");
                } else {
                    TextTable table = new TextTable();
                    table.add("ID", "PROGRAM", "STATE", "AT", "STARTED", "TUPLE");
                    shown.forEach(one -> table.add(
                            one.id(),
                            one.program(),
                            one.state().word(),
                            one.at().line(),
                            time(one.startedMillis()),
                            Humanize.shorten(HistoryEntry.spell(one.tuple()))));
                    terminal.print(table.take());
                }
                if (found.size() > most) {
                    terminal.say("These are the newest " + Humanize.number(most) + "; --limit shows more.");
                }
                histories.limits(program).forEach(terminal::say);
            }
            return ExitStatus.DONE;
        }
    }

    @Command(description = "Tell what an instance has done, step by step.")
    static final class Tell extends Subcommand {
        private static final Map<HistoryAdmin.State, String> COMMANDS = Map.of(
                HistoryAdmin.State.DEAD,
                "dead",
                HistoryAdmin.State.CALLING,
                "calls",
                HistoryAdmin.State.WAITING,
                "waiting");

        @Parameters(index = "0", paramLabel = "ID", description = "As 'klaim find' lists it.")
        String id = "";

        @Option(names = "--json", description = "Print one JSON object.")
        boolean json;

        @Override
        int run(Terminal terminal) {
            try (Sites sites = sites(terminal)) {
                HistoryAdmin.Story story = new HistoryAdmin(sites)
                        .history(id)
                        .orElseThrow(() -> new Refusal("there is no history with the id '" + Humanize.shorten(id)
                                + "'; 'klaim find VALUE' gives the ids"));
                terminal.print(
                        json
                                ? json(story.summary())
                                                .add(
                                                        "events",
                                                        story.entries().stream()
                                                                .map(Tell::event)
                                                                .toList())
                                        + "\n"
                                : text(story));
            }
            return ExitStatus.DONE;
        }

        private static JsonObject event(HistoryEntry entry) {
            return new JsonObject()
                    .add("at", Instant.ofEpochMilli(entry.atMillis()).toString())
                    .add("kind", entry.kind())
                    .add("file", entry.line().file())
                    .add("line", entry.line().number())
                    .add("action", entry.action())
                    .add("values", entry.values())
                    .add("detail", entry.detail());
        }

        private static String text(HistoryAdmin.Story story) {
            HistoryAdmin.Summary summary = story.summary();
            TextTable table = new TextTable();
            story.entries()
                    .forEach(entry -> table.add(
                            time(entry.atMillis()), entry.line(), entry.kind(), entry.action(), entry.detail()));
            StringBuilder text = new StringBuilder(Printable.line(summary.id() + "  " + summary.program() + ", "
                            + summary.state().word() + " at " + summary.at().line()))
                    .append('\n')
                    .append(table.take());
            story.holders()
                    .forEach((state, refs) -> text.append(Printable.line("In 'klaim " + COMMANDS.get(state) + "' it is "
                                    + refs.stream().map(InstanceRef::toString).collect(Collectors.joining(", ")) + "."))
                            .append('\n'));
            return text.toString();
        }
    }

    @Command(description = "Erase the histories of the instances that began with a value.")
    static final class Forget extends Subcommand {
        @Parameters(index = "0", paramLabel = "VALUE", description = VALUE)
        String value = "";

        @Override
        int run(Terminal terminal) {
            try (Sites sites = sites(terminal).forWriting()) {
                HistoryAdmin histories = new HistoryAdmin(sites);
                HistoryAdmin.Erased erased = histories.forget(value);
                histories
                        .withFormerStores()
                        .forEach(
                                program -> terminal.warn(
                                        program
                                                + " once used a store that was not given. If that is still there, repeat this with its --site"));
                terminal.say("Erased the history of " + Humanize.count(erased.instances(), "instance") + ".");
                if (erased.instances() == 0) {
                    terminal.warn(
                            "only keys and starting tuples are searched, so a value that an instance looked up may still be in its history; give what that began with");
                }
                if (erased.atWork() > 0) {
                    terminal.warn(
                            Humanize.number(erased.atWork()) + " of them " + (erased.atWork() == 1 ? "has" : "have")
                                    + " not ended. Such an instance keeps its bindings and its starting tuple, and goes on recording; repeat this once it has ended");
                }
            }
            return ExitStatus.DONE;
        }
    }
}
