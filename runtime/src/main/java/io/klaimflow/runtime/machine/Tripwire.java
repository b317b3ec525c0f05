package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.program.Text;

/** Hears of each instance that reaches an action, before the action's effect. It may throw, to undo the transaction. */
@FunctionalInterface
public interface Tripwire {
    Tripwire NONE = (text, step, order) -> {};

    /** The order is the number that the instance, or its parent, was admitted with. */
    void reach(Text text, Step step, int order);
}
