package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.store.Space;
import io.klaimflow.runtime.store.UserTable;

/** Which actions are a stage's own, and where an instance goes for the others. */
public interface Territory {
    enum Way {
        HERE,
        /** On with the batch. */
        LATER,
        /** To the ready queue, because no stage from here on has the action. */
        BACK
    }

    /** The way, and whether the stage that has the action needs its arguments evaluated beforehand. */
    record Route(Way way, boolean journalsArguments) {}

    /** The route of an action on a locality, or of an {@code atomic} block, that acts on this table. */
    Route route(Text text, Step step, Space space);

    /** Whether the table is at this stage's site. */
    boolean holds(Space space);

    /** The user's table that a locality of that kind stands for. */
    UserTable table(Space space);
}
