package io.klaimflow.cli.output;

import io.klaimflow.runtime.plan.Stage;
import io.klaimflow.runtime.protocol.trace.Attempt;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** The text of {@code --trace}. Each outcome is spelled out, so the trace also reads without colour. */
public final class TraceFormat {
    private TraceFormat() {}

    public static String render(Attempt attempt, BiFunction<Terminal.Colour, String, String> paint) {
        Stage stage = attempt.stage();
        String actions = stage.actions().stream()
                .map(action -> action.sourceLine() + " " + action.source())
                .collect(Collectors.joining("; "));
        String title = "batch " + attempt.txid() + ", lane " + attempt.lane() + ", stage " + stage.id()
                + (actions.isEmpty() ? "" : " (" + actions + ")") + ": "
                + attempt.outcome().word();
        StringBuilder text = new StringBuilder(paint.apply(colour(attempt.outcome()), title));
        for (Attempt.Tuple tuple : attempt.tuples()) {
            String word = tuple.outcome().word();
            String line = "  " + word + " ".repeat(9 - word.length())
                    + Humanize.bindings(tuple.bindings().fields());
            text.append('\n').append(paint.apply(colour(tuple.outcome()), line.stripTrailing()));
        }
        return text + "\n  progress: txid " + attempt.progressTxid() + ", done " + attempt.progressDone();
    }

    private static Terminal.Colour colour(Attempt.Outcome outcome) {
        return switch (outcome) {
            case DONE -> Terminal.Colour.GREEN;
            case SKIPPED -> Terminal.Colour.YELLOW;
            case FAILED, UNDONE -> Terminal.Colour.RED;
        };
    }
}
