package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Failure;
import java.util.UUID;

/** For one evaluation that nothing else keeps short, or that must end in the same way wherever it is made, as that of a key must. */
public final class RoundLimit implements EvaluationContext {
    private static final int MAX_ROUNDS = 10_000;

    private final EvaluationContext world;
    private int rounds;

    public RoundLimit(EvaluationContext world) {
        this.world = world;
    }

    @Override
    public void countRound() {
        if (++rounds > MAX_ROUNDS) {
            throw new Failure("a trigger's template or key goes over more than the limit of 10,000 elements and calls");
        }
    }

    @Override
    public long nowMillis() {
        return world.nowMillis();
    }

    @Override
    public UUID uuid() {
        return world.uuid();
    }
}
