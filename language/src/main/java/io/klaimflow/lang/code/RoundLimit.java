package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Failure;
import io.klaimflow.lang.value.Value;
import java.util.UUID;

/** For one evaluation that nothing else keeps short, or that must end in the same way wherever it is made, as that of a key must. */
public final class RoundLimit implements EvaluationContext {
    private static final int MAX_ROUNDS = 10_000;

    private final EvaluationContext world;
    private final boolean reportsFields;
    private int rounds;

    /** The world hears of no selected field, since the evaluation may be a guess about a step that is never reached. */
    public RoundLimit(EvaluationContext world) {
        this(world, false);
    }

    private RoundLimit(EvaluationContext world, boolean reportsFields) {
        this.world = world;
        this.reportsFields = reportsFields;
    }

    /** For an evaluation that is no guess. */
    public static RoundLimit reportingFields(EvaluationContext world) {
        return new RoundLimit(world, true);
    }

    @Override
    public void selected(FieldSelector selector, Value.Obj object, boolean found) {
        if (reportsFields) {
            world.selected(selector, object, found);
        }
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
