package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.program.ProgramText;

/** Hears of each instance that reaches an action, before the action's effect. It may throw, to undo the transaction. */
@FunctionalInterface
public interface FaultHook {
    FaultHook NONE = (text, step, order) -> {};

    /** The order is the number that the instance, or its parent, was admitted with. */
    void reach(ProgramText text, Step step, int order);
}
