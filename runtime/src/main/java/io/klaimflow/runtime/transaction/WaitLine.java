package io.klaimflow.runtime.transaction;

import io.klaimflow.lang.value.Json;
import io.klaimflow.lang.value.Pattern;
import io.klaimflow.runtime.instance.Instance;
import io.klaimflow.runtime.model.Seek;
import io.klaimflow.runtime.model.Space;
import io.klaimflow.runtime.store.Keys;
import java.util.ArrayList;
import java.util.List;

/** The waiters for one pattern, oldest first. */
public final class WaitLine {
    public final Space space;
    public final Pattern pattern;

    /** Whether it is among those that may have a waiter and a match. */
    public boolean toBeServed;

    /** How many tuples this transaction has put for it. */
    public int offers;

    public final WaitQueues.Queue queue;
    final List<Waiter> stored = new ArrayList<>(1);
    final List<Waiter> newcomers = new ArrayList<>(1);
    long afterId = Seek.START;
    boolean moreStored;
    int pageRows = 1;

    /** The waiters before this one have left. */
    int head;

    boolean hasForgotten;

    /** Whether a newcomer has left a match to older waiters without knowing that they want it. */
    boolean isInDoubt;

    public WaitLine(WaitQueues.Queue queue, Space space, Pattern pattern) {
        this.queue = queue;
        this.space = space;
        this.pattern = pattern;
        this.moreStored = queue.anyStored();
    }

    public boolean isFor(Instance.Awaited awaited) {
        return pattern.equals(awaited.pattern()) && space.equals(awaited.space());
    }

    public String key() {
        return Keys.spell(Json.writeTuple(pattern.key()));
    }
}
