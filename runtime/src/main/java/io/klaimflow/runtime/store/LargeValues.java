package io.klaimflow.runtime.store;

import io.klaimflow.lang.value.Value;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;

/** Large values that instances are bound to, each kept once under its hash for as long as something refers to it. */
public interface LargeValues {
    Optional<Value> get(String hash);

    /**
     * Changes the values' numbers of references, and removes those that are left with none.
     *
     * @param values gives one that the store does not have yet
     */
    void refer(SortedMap<String, Integer> changes, Function<String, Value> values);
}
