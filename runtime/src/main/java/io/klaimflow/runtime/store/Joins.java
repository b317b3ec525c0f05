package io.klaimflow.runtime.store;

import io.klaimflow.runtime.model.StoredInstance;
import java.util.Collection;
import java.util.List;

/** The instances that wait for their children, each with the number of those that are left. */
public interface Joins {
    record Join(long id, StoredInstance instance, long running) {}

    /** Those that are there. */
    List<Join> find(Collection<Long> ids);

    /** Removes the joins with these ids, and then adds the others. */
    void replace(String program, List<Long> ids, List<Join> joins);

    /** Removes the program's joins that only count instances for a key. */
    void removeThoseOfKeys(String program);
}
