package io.klaimflow.runtime.machine;

import java.util.function.Consumer;

/** Counts the instances that a transaction takes from its store: claimed, woken or ready. */
public final class Intake {
    private final int limit;
    private final Consumer<Instance> onTaken;
    private int count;

    public Intake(int limit, Consumer<Instance> onTaken) {
        this.limit = limit;
        this.onTaken = onTaken;
    }

    /** The order of the nth instance taken. They go before those that came with a batch, which are younger. */
    public static int orderOf(int nth) {
        return Integer.MIN_VALUE + nth;
    }

    public int count() {
        return count;
    }

    public int room() {
        return Math.max(limit - count, 0);
    }

    void take(Instance instance) {
        instance.order = orderOf(count++);
        onTaken.accept(instance);
    }
}
