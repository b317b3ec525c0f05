package io.klaimflow.runtime.error;

/** Assertions that stay on. A protocol that has left its states must stop before it writes. */
public final class Invariants {
    private Invariants() {}

    public static void check(boolean holds, String invariant) {
        if (!holds) {
            throw new IllegalStateException("broken invariant: " + invariant);
        }
    }
}
