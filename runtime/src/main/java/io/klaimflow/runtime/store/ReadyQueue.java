package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.Limit;
import io.klaimflow.runtime.model.StoredInstance;
import java.util.List;

/** Instances that can go on, but could not in the batch that had them. */
public interface ReadyQueue {
    void add(String program, List<StoredInstance> instances);

    /** Removes and gives the oldest, passing over those that another transaction is removing. */
    List<StoredInstance> take(String program, Limit limit);

    boolean any(String program);
}
