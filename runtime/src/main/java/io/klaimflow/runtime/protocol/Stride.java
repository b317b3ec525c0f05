package io.klaimflow.runtime.protocol;

import io.klaimflow.runtime.machine.Budget;

/** How many instances one transaction takes on: fewer after one that held too much, and more again after light ones. */
final class Stride {
    private final int max;
    private int current;

    Stride(int max) {
        this.max = max;
        this.current = max;
    }

    int current() {
        return current;
    }

    void shorten(int tried) {
        current = Math.max(1, Math.min(current, tried) / 2);
    }

    void passed(Budget budget) {
        if (budget.light()) {
            current = (int) Math.min(max, 2L * current);
        }
    }
}
