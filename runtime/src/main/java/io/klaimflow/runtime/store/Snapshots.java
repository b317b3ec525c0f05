package io.klaimflow.runtime.store;

import java.util.List;
import java.util.Optional;

/** Which rows each loop over matches found when it began, in numbered chunks. */
public interface Snapshots {
    void add(String program, long id, int chunk, List<String> positions);

    Optional<List<String>> get(long id, int chunk);

    void remove(List<Long> ids);
}
