package io.klaimflow.lang.code;

import io.klaimflow.lang.value.Value;
import java.util.UUID;

/** What an expression may ask of the world. */
public interface EvaluationContext {
    long nowMillis();

    /** For measuring how long something takes. Unlike {@link #nowMillis}, it never jumps. */
    default long elapsedMillis() {
        return nowMillis();
    }

    /**
     * Called for each element of a comprehension and each call of a {@code fun}, which a short text can have any number of.
     *
     * @throws io.klaimflow.lang.value.Failure if the expression has taken too long
     */
    default void countRound() {}

    /** Called for each field that is selected from an object by a written name, so that a misspelt one can be pointed out. */
    default void selected(FieldSelector selector, Value.Obj object, boolean found) {}

    /** A random, unguessable id: the value of {@code uuid()}, and the source of fresh spaces' names. */
    UUID uuid();
}
