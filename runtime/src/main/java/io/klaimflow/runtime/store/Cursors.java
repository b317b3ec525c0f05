package io.klaimflow.runtime.store;

import java.util.Optional;

/** How far each program has read its clocks and topics. A cursor belongs to the locality, so it outlives edits. */
public interface Cursors {
    /** In a write, the row stays locked until the transaction ends. */
    Optional<String> position(String program, String locality);

    /** Adds the cursor unless it is there. */
    void create(String program, String locality, String position);

    void move(String program, String locality, String position);
}
