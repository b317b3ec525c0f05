package io.klaimflow.lang.syntax;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A process: actions in a row, and what they end in. Parentheses leave no trace. */
public record Sequence(List<Action> actions, Ending ending) {
    static final Sequence NIL = new Sequence(List.of(), new Ending.Nil());

    /** The {@code in} that this begins with, which at the top level makes it a trigger. */
    public Optional<Action.Lookup> leadingIn() {
        return !actions.isEmpty() && actions.get(0) instanceof Action.Lookup first && first.verb() == Verb.IN
                ? Optional.of(first)
                : Optional.empty();
    }

    /** Whether its own text holds a {@code |}, an {@code each} or a call, so that a block around it has to wait for children. */
    public boolean joins() {
        return ending instanceof Ending.Call
                || ending instanceof Ending.Parallel
                || ending.branches().stream().anyMatch(Sequence::joins)
                || actions.stream().anyMatch(Sequence::joins);
    }

    private static boolean joins(Action action) {
        return action instanceof Action.Each
                || (action instanceof Action.Lookup lookup && lookup.verb() == Verb.EACH)
                || action.blocks().stream().anyMatch(Sequence::joins);
    }

    /** What follows the first action. */
    public Sequence rest() {
        return new Sequence(actions.subList(1, actions.size()), ending);
    }

    /** Visits the actions, those of blocks, branches and tests included, but not the bodies of {@code eval}s. */
    public void forEachAction(Consumer<Action> visitor) {
        for (Action action : actions) {
            visitor.accept(action);
            if (action instanceof Action.Try attempt && attempt.until() != null) {
                visitor.accept(attempt.until());
            }
            action.blocks().forEach(block -> block.forEachAction(visitor));
        }
        if (ending instanceof Ending.If choice) {
            for (Ending.Arm arm : choice.arms()) {
                if (arm.test() instanceof Ending.Match match) {
                    visitor.accept(match.lookup());
                }
            }
        }
        ending.branches().forEach(branch -> branch.forEachAction(visitor));
    }
}
