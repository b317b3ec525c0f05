package io.klaimflow.cli.commands;

import io.klaimflow.cli.output.Humanize;
import io.klaimflow.cli.output.Printable;
import io.klaimflow.cli.output.Terminal;
import io.klaimflow.cli.output.TraceFormat;
import io.klaimflow.runtime.protocol.trace.Attempt;
import io.klaimflow.runtime.protocol.trace.Message;
import io.klaimflow.runtime.protocol.trace.Observer;
import io.klaimflow.runtime.store.DeadLetters;
import io.klaimflow.simulation.Verifier;
import io.klaimflow.simulation.Violation;
import java.util.ArrayList;
import java.util.List;

/** Crashes a program at each crash point of a {@link Verifier}, and prints what was repeated or lost. */
record Verification(String name, Verifier verifier, Terminal terminal) {
    private static final int VIOLATIONS_SHOWN = 5;

    /** Says whether no effect was repeated or lost. */
    boolean run() {
        Verifier.Outcome undisturbed = verifier.undisturbed();
        warnOfWhatIsNotTried(undisturbed);
        List<Long> failing = new ArrayList<>();
        try {
            for (long point = 1; point <= undisturbed.points(); point++) {
                terminal.progress(
                        "Crashing at point " + Humanize.number(point) + " of " + Humanize.number(undisturbed.points()));
                if (!verifier.crashAt(point, new Observer() {}).violations().isEmpty()) {
                    failing.add(point);
                }
            }
        } finally {
            terminal.eraseProgress();
        }
        String tried = name + ": crashed at " + Humanize.count(undisturbed.points(), "point")
                + ", before and after each of " + Humanize.count(undisturbed.points() / 2, "commit");
        if (failing.isEmpty() && undisturbed.violations().isEmpty()) {
            terminal.print(Printable.line(tried) + ". Nothing was repeated or lost.\n");
            return true;
        }
        try {
            terminal.print(Printable.line(tried) + ". Effects were repeated or lost at "
                    + Humanize.number(failing.size()) + " of them.\n");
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
            terminal.warn("nothing moves, so this shows little; give the program tuples with --load");
        }
        if (!undisturbed.deadLetters().isEmpty()) {
            DeadLetters.Letter first = undisturbed.deadLetters().get(0);
            terminal.warn("even without a crash there "
                    + (undisturbed.deadLetters().size() == 1 ? "is " : "are ")
                    + Humanize.count(undisturbed.deadLetters().size(), "dead letter")
                    + ", and what would follow is not tried. The first is at " + verifier.lineOf(first) + ": "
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
                trace.append(TraceFormat.render(attempt, (colour, text) -> Printable.line(text)))
                        .append('\n');
            }

            @Override
            public void message(Message message) {
                trace.append("-- ").append(Printable.line(message.text())).append('\n');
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
                            + (violation.line() == null ? " in " : " at " + violation.line() + ", ")
                            + violation.action() + ": " + Humanize.shorten(violation.tuple()))
                    + "\n");
        }
        if (violations.size() > VIOLATIONS_SHOWN) {
            terminal.print("  and " + Humanize.number(violations.size() - VIOLATIONS_SHOWN) + " more\n");
        }
    }
}
