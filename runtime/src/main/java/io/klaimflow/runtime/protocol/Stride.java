package io.klaimflow.runtime.protocol;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.runtime.machine.Budget;

/**
 * How much one transaction takes on: less after one that was too heavy, and more again after light ones. It takes fewer
 * instances first. If one alone is too much, that one gets fewer forks and turns of loops before it has to give way.
 */
final class Stride {
    private static final int MAX_TURNS = 100_000;

    private final int max;
    private int current;
    private int turns = MAX_TURNS;

    Stride(int max) {
        this.max = max;
        this.current = max;
    }

    int current() {
        return current;
    }

    /** @param repeatable whether the transaction can be undone and tried with less */
    Budget budget(Ambient ambient, boolean repeatable) {
        return new Budget(ambient, turns, repeatable && (current > 1 || turns > 1));
    }

    /** @param tried the instances that the transaction had */
    void shorten(int tried, Budget budget) {
        if (Math.min(current, tried) <= 1) {
            turns = Math.max(1, Math.min(turns, budget.turnsTaken()) / 4);
        }
        current = Math.max(1, Math.min(current, tried) / 2);
    }

    void passed(Budget budget) {
        if (budget.light() && turns < MAX_TURNS) {
            turns = Math.min(MAX_TURNS, 2 * turns);
        } else if (budget.light()) {
            current = (int) Math.min(max, 2L * current);
        }
    }
}
