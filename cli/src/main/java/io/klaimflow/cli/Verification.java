package io.klaimflow.cli;

import io.klaimflow.runtime.protocol.trace.Attempt;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.simulation.Verifier;
import io.klaimflow.simulation.Violation;
import java.util.ArrayList;
import java.util.List;

/** Tries every point of a {@link Verifier}, and reports. */
record Verification(String name, Verifier verifier, Terminal terminal) {
    private static final int VIOLATIONS_SHOWN = 5;

    /** Says whether all holds. */
    boolean run() {
        Verifier.Outcome undisturbed = verifier.undisturbed();
        warnOfWhatIsNotTried(undisturbed);
        List<Long> failing = new ArrayList<>();
        try {
            for (long point = 1; point <= undisturbed.points(); point++) {
                if (terminal.live()) {
                    terminal.progress(
                            "Crashing at point " + Words.number(point) + " of " + Words.number(undisturbed.points()));
                }
                if (!verifier.crashAt(point, new Observer() {}).violations().isEmpty()) {
                    failing.add(point);
                }
            }
        } finally {
            if (terminal.live()) {
                terminal.progress("");
            }
        }
        String tried = name + ": crashed at " + Words.count(undisturbed.points(), "point")
                + ", before and after each of " + Words.count(undisturbed.points() / 2, "commit");
        if (failing.isEmpty() && undisturbed.violations().isEmpty()) {
            terminal.print(Printable.line(tried) + ". Nothing was repeated or lost.\n");
            return true;
        }
        try {
            terminal.print(Printable.line(tried) + ". Effects were repeated or lost at " + Words.number(failing.size())
                    + " of them.\n");
            if (failing.isEmpty()) {
                show("Without any crash:", undisturbed);
            } else {
                explain(failing.get(0));
            }
        } catch (Terminal.OutputClosed e) {
            // The exit status must tell of the failure all the same.
        }
        return false;
    }

    private void warnOfWhatIsNotTried(Verifier.Outcome undisturbed) {
        if (!undisturbed.moved()) {
            terminal.say("warning: nothing moves, so this shows little; give the program tuples with --load");
        }
        if (!undisturbed.deadLetters().isEmpty()) {
            DeadLetters.Letter first = undisturbed.deadLetters().get(0);
            terminal.say("warning: even without a crash there "
                    + (undisturbed.deadLetters().size() == 1 ? "is " : "are ")
                    + Words.count(undisturbed.deadLetters().size(), "dead letter")
                    + ", and what would follow is not tried. The first is at line " + first.line() + ": "
                    + first.cause());
        }
        if (undisturbed.timersLeft()) {
            terminal.say("note: timers or ticks keep coming, so only the first of them are tried");
        }
    }

    private void explain(long point) {
        StringBuilder trace = new StringBuilder();
        Verifier.Outcome outcome = verifier.crashAt(point, new Observer() {
            @Override
            public boolean tracing() {
                return true;
            }

            @Override
            public void attempted(Attempt attempt) {
                trace.append(Trace.render(attempt, (colour, text) -> Printable.line(text)))
                        .append('\n');
            }

            @Override
            public void notice(String message) {
                trace.append("-- ").append(Printable.line(message)).append('\n');
            }
        });
        show("With a crash at point " + point + ":", outcome);
        terminal.print("\nThe trace of that run:\n" + trace);
    }

    private void show(String heading, Verifier.Outcome outcome) {
        List<Violation> violations = outcome.violations();
        terminal.print("\n" + heading + "\n");
        for (Violation violation : violations.subList(0, Math.min(violations.size(), VIOLATIONS_SHOWN))) {
            terminal.print(Printable.line("  " + (violation.kind() == Violation.Kind.REPEAT ? "repeated" : "lost")
                            + (violation.times() == 1 ? "" : " " + violation.times() + " times")
                            + (violation.line() == 0 ? " in " : " at line " + violation.line() + ", ")
                            + violation.action() + ": " + Words.shorten(violation.tuple()))
                    + "\n");
        }
        if (violations.size() > VIOLATIONS_SHOWN) {
            terminal.print("  and " + Words.number(violations.size() - VIOLATIONS_SHOWN) + " more\n");
        }
    }
}
