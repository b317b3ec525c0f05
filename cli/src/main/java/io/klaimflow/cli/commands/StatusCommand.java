package io.klaimflow.cli.commands;

import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.JsonObject;
import io.klaimflow.cli.output.Printable;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TextTable;
import io.klaimflow.runtime.admin.ProgramStatus;
import io.klaimflow.runtime.admin.Status;
import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.takeover.ClockAhead;
import io.klaimflow.runtime.site.Sites;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Show spaces, stages, waiting instances and dead letters.")
final class StatusCommand extends Subcommand {
    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Override
    int run(Terminal terminal) {
        try (Sites sites = sites(terminal)) {
            Status status = Status.read(sites);
            terminal.print(json ? json(status) + "\n" : text(status));
            status.absent().forEach(address -> terminal.say("note: there is no store at " + address + " yet"));
            status.programs().stream()
                    .filter(ProgramStatus::isNeglected)
                    .forEach(program -> terminal.say("note: " + program.name()
                            + " is stopped, and each insert into a space that it waits on is kept for it; if it is gone for good, use 'klaim remove "
                            + program.name() + "'"));
            status.unseen()
                    .forEach(address -> terminal.say("note: a program also uses " + address
                            + ", which is not counted here; give the --store, --site or --config of its run"));
        }
        return ExitStatus.DONE;
    }

    private static JsonObject json(Status status) {
        return new JsonObject()
                .add("spaces", status.spaces().stream().map(StatusCommand::json).toList())
                .add(
                        "inboxes",
                        status.inboxes().stream()
                                .map(size -> new JsonObject()
                                        .add("program", size.inbox().program())
                                        .add("name", size.inbox().locality())
                                        .add("site", size.site())
                                        .add("tuples", size.tuples()))
                                .toList())
                .add("stages", status.stages().stream().map(StatusCommand::json).toList())
                .add("ready", status.ready())
                .add("waiting", status.waiting())
                .add("held", status.held())
                .add("calling", status.calling())
                .add("dead", status.dead())
                .add("paused", status.paused())
                .add(
                        "clocks_ahead",
                        status.clocksAhead().stream()
                                .map(clock -> new JsonObject()
                                        .add("program", clock.program())
                                        .add("clock", clock.clock())
                                        .add("until", clock.until().toString()))
                                .toList());
    }

    private static JsonObject json(Status.SpaceSize space) {
        return new JsonObject()
                .add("name", space.name())
                .add("site", space.site())
                .add("tuples", space.tuples());
    }

    private static JsonObject json(Status.StageProgress progress) {
        Status.Position position = progress.position();
        return new JsonObject()
                .add("id", progress.stage().id())
                .add("program", progress.program())
                .add("site", progress.stage().site())
                .add("lines", progress.stage().lines())
                .add("lane", progress.lane())
                .add("txid", position == null ? null : position.txid())
                .add("done", position == null ? null : position.done());
    }

    private static String text(Status status) {
        TextTable spaces = new TextTable();
        spaces.add("SPACE", "SITE", TextTable.right("TUPLES"));
        status.spaces().forEach(space -> spaces.add(space.name(), space.site(), space.tuples()));
        TextTable inboxes = new TextTable();
        inboxes.add("PROGRAM", "INBOX", "SITE", TextTable.right("TUPLES"));
        status.inboxes()
                .forEach(size ->
                        inboxes.add(size.inbox().program(), size.inbox().locality(), size.site(), size.tuples()));
        TextTable stages = new TextTable();
        stages.add(
                "PROGRAM",
                "STAGE",
                "SITE",
                "LINES",
                TextTable.right("LANE"),
                TextTable.right("TXID"),
                TextTable.right("DONE"));
        for (Status.StageProgress progress : status.stages()) {
            Status.Position position = progress.position();
            Stage stage = progress.stage();
            stages.add(
                    progress.program(),
                    stage.id(),
                    stage.site(),
                    stage.lines().isEmpty()
                            ? "-"
                            : stage.lines().stream().map(String::valueOf).collect(Collectors.joining(",")),
                    progress.lane(),
                    position == null ? TextTable.right("?") : position.txid(),
                    position == null ? TextTable.right("?") : position.done());
        }
        return (status.spaces().isEmpty() ? "" : spaces.take() + "\n")
                + (status.inboxes().isEmpty() ? "" : inboxes.take() + "\n")
                + (status.stages().isEmpty() ? "" : stages.take() + "\n")
                + Humanize.number(status.ready()) + " ready, " + Humanize.number(status.waiting()) + " waiting, "
                + (status.held() == 0 ? "" : Humanize.number(status.held()) + " held, ")
                + (status.calling() == 0 ? "" : Humanize.number(status.calling()) + " calling, ")
                + Humanize.count(status.dead(), "dead letter") + "\n"
                + Stream.concat(
                                status.paused().stream().map(name -> name + " is paused"),
                                status.clocksAhead().stream().map(ClockAhead::describe))
                        .map(line -> Printable.line(line) + "\n")
                        .collect(Collectors.joining());
    }
}
