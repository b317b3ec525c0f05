package io.klaimflow.runtime.interpreter;

import io.klaimflow.lang.code.Step;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Space;
import java.util.HashMap;
import java.util.Map;

/** An instance that a transaction has yet to deal with. */
record Task(Instance instance, Origin origin, Turn turn) {
    enum Origin {
        /** Another transaction has left it, in the store or in a batch. */
        RESUMED,
        /** It has just been made, of a tuple or a run-once process. */
        NEW,
        /** The same, of a tuple that has left its space already. Nobody may see that without the rest of its turn. */
        CLAIMED,
        /** It came with the batch, and is no concern of this transaction's. */
        PASSING,
        /** An instance in this transaction has started it. */
        CHILD
    }

    record Read(Step step, boolean isFollowedByOut) {}

    /** What an instance and its children have done in this transaction. */
    static final class Turn {
        /** By the space, the oldest look-up that no {@code out} there has followed, or else one that an {@code out} has. */
        final Map<Space, Read> reads = new HashMap<>(2);

        /** Whether some of the turn is left to a later transaction. */
        boolean goesOnLater;

        /** The guards in other databases that are deeper than this have been asked, and let the turn start children. */
        int mayForkAbove = Integer.MAX_VALUE;

        /** The same for pausing. */
        int mayPauseAbove = Integer.MAX_VALUE;

        void noteRead(Space space, Step step) {
            Read known = reads.get(space);
            if (known == null || known.isFollowedByOut()) {
                reads.put(space, new Read(step, false));
            }
        }

        void noteOut(Space space) {
            reads.computeIfPresent(space, (unused, read) -> new Read(read.step(), true));
        }
    }

    Task child(Instance child) {
        return new Task(child, Origin.CHILD, turn);
    }
}
