package io.klaimflow.cli;

import io.klaimflow.runtime.admin.RemainingWork;
import io.klaimflow.runtime.admin.WaiterAdmin;
import java.util.ArrayList;
import java.util.List;

/** The last words of a run. Only a drain asks the stores: a run that is stopped or has failed may not reach them. */
record Summary(Terminal terminal, String name, Monitor monitor) {
    private static final int LINES_SHOWN = 10;

    void failed() {
        headline("failed after");
        deadLetters(monitor.deadLetters());
    }

    void stopped() {
        headline("stopped after");
        deadLetters(monitor.deadLetters());
    }

    void drained(RemainingWork leftovers) {
        headline("drained in");
        List<WaiterAdmin.Spot> spots = leftovers.waiting();
        if (!spots.isEmpty()) {
            long total = spots.stream().mapToLong(WaiterAdmin.Spot::count).sum();
            terminal.say("  " + Words.count(total, "instance") + " still waiting; see 'klaim waiting'");
            spots.stream()
                    .limit(LINES_SHOWN)
                    .forEach(spot -> terminal.say(
                            "    " + Words.number(spot.count()) + " at line " + spot.line() + ": " + spot.action()));
            if (spots.size() > LINES_SHOWN) {
                terminal.say("    and at " + Words.count(spots.size() - LINES_SHOWN, "more action"));
            }
        }
        if (leftovers.held() > 0) {
            terminal.say("  " + Words.count(leftovers.held(), "tuple")
                    + " held behind an instance with the same key that waits or is dead");
        }
        leftovers
                .untaken()
                .forEach((space, count) -> terminal.say("  " + Words.count(count, "tuple") + " in " + space
                        + " that no trigger matches; see 'klaim get " + space + "'"));
        deadLetters(leftovers.dead());
    }

    private void headline(String ending) {
        terminal.say(name + " " + ending + " " + Words.span(monitor.elapsedMillis()) + ": " + monitor.work() + ".");
    }

    private void deadLetters(long inStores) {
        long made = monitor.deadLetters();
        List<String> parts = new ArrayList<>();
        if (made > 0) {
            parts.add(Words.count(made, "new dead letter"));
        }
        if (inStores > made) {
            parts.add(Words.count(inStores - made, "earlier dead letter"));
        }
        if (!parts.isEmpty()) {
            terminal.say("  " + String.join(" and ", parts) + "; see 'klaim dead list'");
        }
    }
}
