package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.code.Step;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Space;
import java.util.List;
import java.util.function.Supplier;

/**
 * Hears what each transaction takes over from others and leaves to others, inside that transaction. Summed over those
 * that commit, everything that was left has been taken once or is still there, and that is what exactly-once means.
 */
public interface EffectListener {
    EffectListener NONE = new EffectListener() {};

    /** A run-once process starts. */
    public default void began(Instance instance) {}

    /** A trigger has taken this tuple, or input that is none, without {@link #changed} hearing of it. */
    public default void claimed(Space source, Step head, Supplier<String> input) {}

    /** An instance that another transaction left goes on. */
    public default void resumed(Instance instance) {}

    /** A topic has taken the tuple of the instance's {@code out}. */
    public default void published(Instance instance) {}

    /** An instance is left to a later transaction: in a batch, or ready, waiting or calling. */
    public default void left(Instance instance) {}

    /** A tuple is held for its key, if the change is 1, or no longer. */
    public default void held(String locality, List<Value> tuple, int change) {}

    public default void changed(Space space, List<List<Value>> removed, List<List<Value>> added) {}
}
