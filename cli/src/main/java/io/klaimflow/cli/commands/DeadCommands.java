package io.klaimflow.cli.commands;

import io.klaimflow.cli.options.FilterOptions;
import io.klaimflow.cli.output.ExitStatus;
import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.JsonObject;
import io.klaimflow.cli.output.Printable;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TextTable;
import io.klaimflow.runtime.admin.ChangeResult;
import io.klaimflow.runtime.admin.DeadLetterAdmin;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.event.HistoryRef;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.DeadLetters;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code klaim dead}. */
final class DeadCommands {
    private DeadCommands() {}

    @Command(
            description = "List the instances that an error stopped.",
            footer = "%nSee also 'klaim dead retry' and 'klaim dead drop'.")
    static final class Show extends Subcommand {
        @Option(names = "--json", description = "Print one JSON array, with every value in full.")
        boolean json;

        @Mixin
        FilterOptions only = new FilterOptions();

        @Override
        int run(Terminal terminal) {
            InstanceFilter filter = only.filter();
            try (Sites sites = sites(terminal)) {
                DeadLetterAdmin dead = new DeadLetterAdmin(sites);
                if (json) {
                    JsonObject.printArray(terminal, array -> dead.list(filter, entry -> array.accept(json(entry))));
                    return ExitStatus.DONE;
                }
                AtomicBoolean any = new AtomicBoolean();
                dead.list(filter, entry -> terminal.print((any.getAndSet(true) ? "\n" : "") + text(entry)));
                if (!any.get()) {
                    terminal.say("No dead letters.");
                }
            }
            return ExitStatus.DONE;
        }

        private static JsonObject json(DeadLetterAdmin.Entry entry) {
            DeadLetters.Letter letter = entry.letter();
            return new JsonObject()
                    .add("id", entry.ref().toString())
                    .add("site", entry.ref().site())
                    .add("instance", HistoryRef.idOf(letter.instance().history()))
                    .add("program", letter.program())
                    .add("file", entry.line().file())
                    .add("line", letter.line())
                    .add("action", entry.action())
                    .add("cause", letter.cause())
                    .add("in_doubt", letter.inDoubt())
                    .add("bindings", entry.bindings())
                    .add("refused", letter.refused())
                    .add("held", entry.held())
                    .add("retries", letter.instance().retries())
                    .add("at", Instant.ofEpochMilli(letter.atMillis()).toString());
        }

        private static String text(DeadLetterAdmin.Entry entry) {
            DeadLetters.Letter letter = entry.letter();
            TextTable details = new TextTable();
            details.add("  cause", letter.cause());
            details.add("  action", entry.action());
            if (!entry.bindings().isEmpty()) {
                details.add("  bindings", Humanize.bindings(entry.bindings()));
            }
            if (letter.refused() != null) {
                details.add("  input", Humanize.shorten(letter.refused()));
            }
            if (letter.instance().retries() > 0) {
                details.add("  retried", Humanize.count(letter.instance().retries(), "time") + ", and failed again");
            }
            if (entry.held() > 0) {
                details.add(
                        "  holds up",
                        Humanize.count(entry.held(), "tuple") + " with its key, until it is retried or dropped");
            }
            return Printable.line(entry.ref() + "  " + letter.program() + ", " + entry.line() + ", "
                            + Humanize.span(System.currentTimeMillis() - letter.atMillis()) + " ago"
                            + (letter.inDoubt() ? ", in doubt: the action may have taken effect" : ""))
                    + "\n" + details.take();
        }
    }

    @Command(description = "Let dead letters go on from the action that failed.")
    static final class Retry extends ChangeCommand {
        @Option(names = "--latest", description = "Go on in the edited program, once that has been run.")
        boolean latest;

        @Option(names = "--new-key", description = "Make a service call as a new one, with a new idempotency key.")
        boolean newKey;

        @Override
        ChangeResult change(Sites sites) {
            DeadLetterAdmin dead = new DeadLetterAdmin(sites);
            return latest ? dead.retryOnLatest(selected(dead::refs), newKey) : dead.retry(selected(dead::refs), newKey);
        }

        @Override
        String report(int done) {
            return "Queued " + Humanize.count(done, "dead letter") + " for the running program, or its next run.";
        }
    }

    @Command(description = "Delete dead letters.")
    static final class Drop extends ChangeCommand {
        @Override
        ChangeResult change(Sites sites) {
            DeadLetterAdmin dead = new DeadLetterAdmin(sites);
            return dead.drop(selected(dead::refs));
        }

        @Override
        String report(int done) {
            return "Dropped " + Humanize.count(done, "dead letter") + ".";
        }
    }
}
