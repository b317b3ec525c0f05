package io.klaimflow.runtime.machine;

import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.StoredInstance;
import java.util.List;

/**
 * Hears what each transaction takes over from others and leaves to others, inside that transaction. Summed over those
 * that commit, everything that was left has been taken once or is still there, and that is what exactly-once means.
 */
public interface Witness {
    Witness NONE = new Witness() {};

    /** A run-once process starts. */
    default void began(Instance instance) {}

    /** A trigger has taken the tuple. */
    default void triggered(Instance instance, List<Value> tuple) {}

    /** A trigger has taken input that became a dead letter. */
    default void refused(Instance instance, String input) {}

    /** An instance that another transaction left goes on. */
    default void resumed(Instance instance) {}

    /** The same, of an instance whose {@code out} a topic has taken. */
    default void published(Instance instance) {}

    /** An instance is left to a later stage. */
    default void passedOn(Instance instance) {}

    /** An instance is left in the store: ready, waiting or calling. */
    default void stored(StoredInstance instance) {}

    default void changed(Space space, List<List<Value>> removed, List<List<Value>> added) {}
}
