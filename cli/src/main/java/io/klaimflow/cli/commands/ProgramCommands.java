package io.klaimflow.cli.commands;

import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.JsonObject;
import io.klaimflow.cli.output.Printable;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TextTable;
import io.klaimflow.runtime.admin.ProgramStatus;
import io.klaimflow.runtime.admin.StoreAccess;
import io.klaimflow.runtime.model.InstanceCount.Kind;
import io.klaimflow.runtime.protocol.takeover.ProgramRemoval;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.Copies;
import io.klaimflow.runtime.store.Store;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code klaim programs} and {@code klaim remove}. */
final class ProgramCommands {
    private static final List<Kind> COUNTED = List.of(Kind.READY, Kind.WAITING, Kind.CALLING, Kind.HELD, Kind.DEAD);

    private ProgramCommands() {}

    @Command(description = "List the programs that the stores know, with their states and running copies.")
    static final class Show extends Subcommand {
        @Option(names = "--json", description = "Print one JSON array.")
        boolean json;

        @Override
        int run(Terminal terminal) {
            try (Sites sites = sites(terminal)) {
                // A store that is down may be just why a program is stuck.
                Map<String, Store> stores = StoreAccess.reachable(
                        sites, outage -> terminal.say("note: the counts leave out " + outage.getMessage()));
                List<ProgramStatus> programs = ProgramStatus.all(List.copyOf(stores.values()));
                if (json) {
                    JsonObject.printArray(terminal, array -> programs.forEach(program -> array.accept(json(program))));
                } else if (programs.isEmpty()) {
                    terminal.say("No program has run here.");
                } else {
                    terminal.print(text(programs));
                }
            }
            return ExitStatus.DONE;
        }

        private static String word(Enum<?> constant) {
            return constant.name().toLowerCase(Locale.ROOT);
        }

        private static JsonObject json(ProgramStatus program) {
            JsonObject object = new JsonObject()
                    .add("name", program.name())
                    .add("state", word(program.state()))
                    .add("reason", program.reason())
                    .add("text", program.text())
                    .add("copies", program.copies().stream().map(Show::json).toList());
            COUNTED.forEach(kind -> object.add(word(kind), program.count(kind)));
            return object;
        }

        private static JsonObject json(Copies.Copy copy) {
            return new JsonObject()
                    .add("process", copy.process())
                    .add("text", copy.text())
                    .add("on_cluster", copy.onCluster())
                    .add("started", Instant.ofEpochMilli(copy.startedMillis()).toString())
                    .add("heartbeat", Instant.ofEpochMilli(copy.beatMillis()).toString())
                    .add("trouble", copy.trouble());
        }

        private static String text(List<ProgramStatus> programs) {
            TextTable table = new TextTable();
            table.add(Stream.concat(
                            Stream.of("PROGRAM", "STATE", "TEXT", TextTable.right("COPIES")),
                            COUNTED.stream().map(kind -> TextTable.right(kind.name())))
                    .toArray());
            List<String> details = new ArrayList<>();
            for (ProgramStatus program : programs) {
                table.add(Stream.<Object>concat(
                                Stream.of(
                                        program.name(),
                                        word(program.state()),
                                        program.text(),
                                        program.copies().size()),
                                COUNTED.stream().map(program::count))
                        .toArray());
                if (program.reason() != null) {
                    details.add(program.name() + " is " + word(program.state()) + ": " + program.reason());
                }
                program.copies()
                        .forEach(copy -> details.add(program.name() + " runs in " + copy.process()
                                + (copy.onCluster() ? ", on a cluster" : "") + ", for "
                                + Humanize.span(copy.beatMillis() - copy.startedMillis()) + " as of "
                                + Instant.ofEpochMilli(copy.beatMillis()).truncatedTo(ChronoUnit.SECONDS)
                                + (copy.text().equals(program.text()) ? "" : ", with the text " + copy.text())));
                program.clocksAhead().forEach(clock -> details.add(clock.describe()));
            }
            return table.take()
                    + details.stream()
                            .map(line -> Printable.line(line) + "\n")
                            .collect(Collectors.joining("", details.isEmpty() ? "" : "\n", ""));
        }
    }

    @Command(description = "Remove all of a program from the stores, except its spaces.")
    static final class Remove extends Subcommand {
        @Parameters(index = "0", paramLabel = "NAME", description = "The program's name in the store.")
        String name = "";

        @Option(
                names = "--force",
                description = "Also while it runs, and with its instances, held tuples and dead letters.")
        boolean force;

        @Override
        int run(Terminal terminal) {
            try (Sites sites = sites(terminal).forWriting()) {
                List<Store> stores = List.copyOf(StoreAccess.existing(sites).values());
                String work = ProgramStatus.all(stores).stream()
                        .filter(program -> program.name().equals(name))
                        .flatMap(program -> COUNTED.stream()
                                .filter(kind -> program.count(kind) > 0)
                                .map(kind -> Humanize.number(program.count(kind)) + " " + Show.word(kind)))
                        .collect(Collectors.joining(", "));
                new ProgramRemoval(name, sites, force).remove(stores, terminal::say);
                terminal.say("Removed " + name + (work.isEmpty() ? "" : ", and gave up its work: " + work)
                        + ". Its spaces stay. If it is started again, its run-once processes run again.");
            }
            return ExitStatus.DONE;
        }
    }
}
