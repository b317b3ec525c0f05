package io.klaimflow.cli.output;

import io.klaimflow.runtime.activity.MissingFields;
import io.klaimflow.runtime.admin.RemainingWork;
import io.klaimflow.runtime.admin.WaiterAdmin;
import java.util.ArrayList;
import java.util.List;

/** Prints how a run ended. Only a drained run reports from the stores, as others may be unable to reach them. */
public record RunSummary(Terminal terminal, String name, RunReporter reporter) {
    private static final int LINES_SHOWN = 10;

    public void failed() {
        headline("failed after");
        deadLetters(reporter.deadLetters());
    }

    public void stopped() {
        headline("stopped after");
        deadLetters(reporter.deadLetters());
    }

    public void drained(RemainingWork leftovers) {
        headline("drained in");
        List<WaiterAdmin.Spot> spots = leftovers.waiting();
        if (!spots.isEmpty()) {
            long total = spots.stream().mapToLong(WaiterAdmin.Spot::count).sum();
            terminal.say("  " + Humanize.count(total, "instance") + " still waiting; see 'klaim waiting'");
            spots.stream()
                    .limit(LINES_SHOWN)
                    .forEach(spot -> terminal.say(
                            "    " + Humanize.number(spot.count()) + " at " + spot.line() + ": " + spot.action()));
            if (spots.size() > LINES_SHOWN) {
                terminal.say("    and at " + Humanize.count(spots.size() - LINES_SHOWN, "more action"));
            }
        }
        if (leftovers.held() > 0) {
            terminal.say("  " + Humanize.count(leftovers.held(), "tuple")
                    + " held behind an instance with the same key that waits or is dead");
        }
        leftovers
                .untaken()
                .forEach((space, count) -> terminal.say("  " + Humanize.count(count, "tuple") + " in " + space
                        + " that no trigger matches; see 'klaim get " + space + "'"));
        deadLetters(leftovers.dead());
    }

    public void missingFields(List<MissingFields.Finding> findings) {
        findings.stream()
                .limit(LINES_SHOWN)
                .forEach(finding -> terminal.say("  at " + finding.line() + " " + finding.describe()));
        if (findings.size() > LINES_SHOWN) {
            terminal.say(
                    "  and " + Humanize.count(findings.size() - LINES_SHOWN, "more field") + " that no object had");
        }
    }

    private void headline(String ending) {
        terminal.say(
                name + " " + ending + " " + Humanize.span(reporter.elapsedMillis()) + ": " + reporter.work() + ".");
    }

    private void deadLetters(long inStores) {
        long made = reporter.deadLetters();
        List<String> parts = new ArrayList<>();
        if (made > 0) {
            parts.add(Humanize.count(made, "new dead letter"));
        }
        if (inStores > made) {
            parts.add(Humanize.count(inStores - made, "earlier dead letter"));
        }
        if (!parts.isEmpty()) {
            terminal.say("  " + String.join(" and ", parts) + "; see 'klaim dead list'");
        }
    }
}
