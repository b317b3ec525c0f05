package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.FilterOptions;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.JsonObject;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TextTable;
import io.klaimflow.runtime.admin.CallAdmin;
import io.klaimflow.runtime.admin.ChangeResult;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.StoreAccess;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.site.Sites;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code klaim calls}. */
final class CallCommands {
    private CallCommands() {}

    @Command(
            description = "List the calls of services that are not over.",
            footer = "%nSee also 'klaim calls retry' and 'klaim calls cancel'.")
    static final class Show extends Subcommand {
        @Option(names = "--json", description = "Print one JSON array, with every value in full.")
        boolean json;

        @Mixin
        FilterOptions only = new FilterOptions();

        @Override
        int run(Terminal terminal) {
            InstanceFilter filter = only.filter();
            try (Sites sites = sites(terminal)) {
                CallAdmin calls = new CallAdmin(sites);
                if (json) {
                    JsonObject.printArray(terminal, array -> calls.list(filter, call -> array.accept(json(call))));
                    return ExitStatus.DONE;
                }
                TextTable table = new TextTable();
                AtomicLong count = new AtomicLong();
                calls.list(filter, call -> {
                    if (count.getAndIncrement() == 0) {
                        table.add(
                                "ID",
                                "PROGRAM",
                                "AT",
                                "SERVICE",
                                TextTable.right("FAILED"),
                                "NEXT TRY",
                                "LAST ERROR",
                                "BINDINGS");
                    }
                    table.add(
                            call.ref(),
                            call.program(),
                            call.line(),
                            call.service(),
                            call.attempts(),
                            nextTry(call),
                            Objects.requireNonNullElse(call.lastError(), ""),
                            Humanize.bindings(call.bindings()));
                    if (count.get() % StoreAccess.PAGE.rows() == 0) {
                        terminal.print(table.take());
                    }
                });
                terminal.print(table.take());
                if (count.get() == 0) {
                    terminal.say("No call is under way.");
                }
            }
            return ExitStatus.DONE;
        }

        private static String nextTry(CallAdmin.Entry call) {
            long left = call.nextMillis().orElse(0) - System.currentTimeMillis();
            return call.nextMillis().isEmpty() ? "in flight" : left > 0 ? "in " + Humanize.span(left) : "due";
        }

        private static JsonObject json(CallAdmin.Entry call) {
            return new JsonObject()
                    .add("id", call.ref().toString())
                    .add("site", call.ref().site())
                    .add("instance", HistoryRef.idOf(call.history()))
                    .add("program", call.program())
                    .add("file", call.line().file())
                    .add("line", call.line().number())
                    .add("action", call.action())
                    .add("service", call.service())
                    .add("attempts", call.attempts())
                    .add("last_error", call.lastError())
                    .add("in_flight", call.nextMillis().isEmpty())
                    .add(
                            "next_try",
                            call.nextMillis().isEmpty()
                                    ? null
                                    : Instant.ofEpochMilli(call.nextMillis().getAsLong())
                                            .toString())
                    .add("bindings", call.bindings());
        }
    }

    @Command(description = "Try calls again now, with the same idempotency keys.")
    static final class Retry extends ChangeCommand {
        @Override
        ChangeResult change(Sites sites) {
            CallAdmin calls = new CallAdmin(sites);
            return calls.retry(selected(calls::refs));
        }

        @Override
        String report(int done) {
            return "Made " + Humanize.count(done, "call") + " due now, for the running program or its next run.";
        }
    }

    @Command(description = "Turn calls into dead letters.")
    static final class Cancel extends ChangeCommand {
        @Override
        ChangeResult change(Sites sites) {
            CallAdmin calls = new CallAdmin(sites);
            return calls.cancel(selected(calls::refs), System.currentTimeMillis());
        }

        @Override
        String report(int done) {
            return "Cancelled " + Humanize.count(done, "call")
                    + " into dead letters; 'klaim dead retry' makes one again.";
        }
    }
}
