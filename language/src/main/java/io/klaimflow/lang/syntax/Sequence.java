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

    /** Visits the actions, those of blocks, branches and tests included, but not the bodies of {@code eval}s. */
    public void forEachAction(Consumer<Action> visitor) {
        for (Action action : actions) {
            visitor.accept(action);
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
