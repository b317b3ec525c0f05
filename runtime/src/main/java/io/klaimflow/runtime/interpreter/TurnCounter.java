package io.klaimflow.runtime.interpreter;

import io.klaimflow.runtime.instance.Instance;
import java.util.function.Consumer;

/** Counts the turns that a transaction begins. */
public final class TurnCounter {
    private final int limit;
    private final Consumer<Instance> onTaken;
    private int count;

    public TurnCounter(int limit, Consumer<Instance> onTaken) {
        this.limit = limit;
        this.onTaken = onTaken;
    }

    public int count() {
        return count;
    }

    public int room() {
        return Math.max(limit - count, 0);
    }

    void take(Instance instance) {
        count++;
        onTaken.accept(instance);
    }
}
