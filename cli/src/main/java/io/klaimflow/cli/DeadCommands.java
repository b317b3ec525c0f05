package io.klaimflow.cli;

import io.klaimflow.runtime.admin.ChangeResult;
import io.klaimflow.runtime.admin.DeadLetterAdmin;
import io.klaimflow.runtime.admin.InstanceFilter;
import io.klaimflow.runtime.admin.InstanceRef;
import io.klaimflow.runtime.site.Sites;
import io.klaimflow.runtime.store.DeadLetters;
import java.time.Instant;
import java.util.List;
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
    static final class Show extends Action {
        @Option(names = "--json", description = "Print one JSON array, with every value in full.")
        boolean json;

        @Mixin
        FilterOptions only = new FilterOptions();

        @Mixin
        SiteOptions where = new SiteOptions();

        @Override
        int run(Invocation invocation) {
            Terminal terminal = invocation.terminal();
            InstanceFilter filter = only.filter();
            try (Sites sites = where.sites(invocation)) {
                DeadLetterAdmin dead = new DeadLetterAdmin(sites);
                if (json) {
                    JsonObject.printArray(terminal, array -> dead.list(filter, entry -> array.accept(json(entry))));
                    return Exit.DONE;
                }
                AtomicBoolean any = new AtomicBoolean();
                dead.list(filter, entry -> terminal.print((any.getAndSet(true) ? "\n" : "") + text(entry)));
                if (!any.get()) {
                    terminal.say("No dead letters.");
                }
            }
            return Exit.DONE;
        }

        private static JsonObject json(DeadLetterAdmin.Entry entry) {
            DeadLetters.Letter letter = entry.letter();
            return new JsonObject()
                    .add("id", entry.ref().toString())
                    .add("site", entry.ref().site())
                    .add("program", letter.program())
                    .add("line", letter.line())
                    .add("action", entry.action())
                    .add("cause", letter.cause())
                    .add("in_doubt", letter.inDoubt())
                    .add("bindings", entry.bindings())
                    .add("refused", letter.refused())
                    .add("held", entry.held())
                    .add("at", Instant.ofEpochMilli(letter.atMillis()).toString());
        }

        private static String text(DeadLetterAdmin.Entry entry) {
            DeadLetters.Letter letter = entry.letter();
            Table details = new Table();
            details.add("  cause", letter.cause());
            details.add("  action", entry.action());
            if (!entry.bindings().isEmpty()) {
                details.add("  bindings", Words.bindings(entry.bindings()));
            }
            if (letter.refused() != null) {
                details.add("  input", Words.shorten(letter.refused()));
            }
            if (entry.held() > 0) {
                details.add(
                        "  holds up",
                        Words.count(entry.held(), "tuple") + " with its key, until it is retried or dropped");
            }
            return Printable.line(entry.ref() + "  " + letter.program() + ", line " + letter.line() + ", "
                            + Words.span(System.currentTimeMillis() - letter.atMillis()) + " ago"
                            + (letter.inDoubt() ? ", in doubt: the action may have taken effect" : ""))
                    + "\n" + details.take();
        }
    }

    @Command(description = "Let dead letters go on from the action that failed.")
    static final class Retry extends ChangeAction {
        @Option(names = "--latest", description = "Go on in the edited program, once that has been run.")
        boolean latest;

        @Option(names = "--new-key", description = "Make a service call as a new one, with a new idempotency key.")
        boolean newKey;

        @Override
        List<InstanceRef> findAll(Sites sites, InstanceFilter filter) {
            return new DeadLetterAdmin(sites).refs(filter);
        }

        @Override
        ChangeResult change(Sites sites, List<InstanceRef> refs) {
            return latest
                    ? new DeadLetterAdmin(sites).retryOnLatest(refs, newKey)
                    : new DeadLetterAdmin(sites).retry(refs, newKey);
        }

        @Override
        String report(int done) {
            return "Queued " + Words.count(done, "dead letter") + " for the running program, or its next run.";
        }
    }

    @Command(description = "Delete dead letters.")
    static final class Drop extends ChangeAction {
        @Override
        List<InstanceRef> findAll(Sites sites, InstanceFilter filter) {
            return new DeadLetterAdmin(sites).refs(filter);
        }

        @Override
        ChangeResult change(Sites sites, List<InstanceRef> refs) {
            return new DeadLetterAdmin(sites).drop(refs);
        }

        @Override
        String report(int done) {
            return "Dropped " + Words.count(done, "dead letter") + ".";
        }
    }
}
