package io.klaimflow.simulation;

import io.klaimflow.runtime.store.StoreException;

/** Decides which faults happen. A <i>point</i> is the moment just before a commit, or just after. */
final class Fate {
    /** Unwinds a process that has died. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Crash() {
            super(null, null, false, false);
        }
    }

    private static final int MOST_TRANSACTIONS_IN_A_ROUND = 20_000;

    final SeededWorld world;
    private final Runnable othersGoOn;
    Hazards hazards = Hazards.NONE;
    long crashAtPoint = -1;
    private long points;
    private long lastMillis;
    private int transactionsAtLastMillis;

    /** @param othersGoOn what happens while a thread is frozen */
    Fate(SeededWorld world, Runnable othersGoOn) {
        this.world = world;
        this.othersGoOn = othersGoOn;
    }

    long points() {
        return points;
    }

    /** Threads interleave here and nowhere else. SQLite has one writer at a time, so no other order can arise. */
    void beforeTransaction() {
        transactionsAtLastMillis = world.nowMillis() == lastMillis ? transactionsAtLastMillis + 1 : 0;
        lastMillis = world.nowMillis();
        if (transactionsAtLastMillis > MOST_TRANSACTIONS_IN_A_ROUND) {
            throw new IllegalStateException("a thread loops without ever giving way");
        }
        if (world.happens(hazards.freeze())) {
            othersGoOn.run();
        }
    }

    void passPoint(Runnable onCrash) {
        if (++points == crashAtPoint || world.happens(hazards.crash())) {
            onCrash.run();
            throw new Crash();
        }
        if (world.happens(hazards.outage())) {
            throw new StoreException.Outage("a simulated outage", null);
        }
    }
}
