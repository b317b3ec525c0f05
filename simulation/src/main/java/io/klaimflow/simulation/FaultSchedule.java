package io.klaimflow.simulation;

import io.klaimflow.runtime.store.StoreException;

/** Decides which faults happen. A <i>point</i> is the moment just before a commit, or just after. */
final class FaultSchedule {
    /** Unwinds a process that has died. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Crash() {
            super(null, null, false, false);
        }
    }

    private static final int MOST_TRANSACTIONS_IN_A_ROUND = 20_000;

    final SeededEnvironment environment;
    private final Runnable othersGoOn;
    FaultRates rates = FaultRates.NONE;
    long crashAtPoint = -1;
    private long points;
    private long lastMillis;
    private int transactionsAtLastMillis;

    /** @param othersGoOn what happens while a thread is frozen */
    FaultSchedule(SeededEnvironment environment, Runnable othersGoOn) {
        this.environment = environment;
        this.othersGoOn = othersGoOn;
    }

    long points() {
        return points;
    }

    /** For a scheduler whose rounds take no time. */
    void beginRound() {
        transactionsAtLastMillis = 0;
    }

    /** Threads interleave here and nowhere else. Writes never overlap, as on SQLite. */
    void beforeTransaction() {
        transactionsAtLastMillis = environment.nowMillis() == lastMillis ? transactionsAtLastMillis + 1 : 0;
        lastMillis = environment.nowMillis();
        if (transactionsAtLastMillis > MOST_TRANSACTIONS_IN_A_ROUND) {
            throw new IllegalStateException("a thread loops without ever giving way");
        }
        if (environment.happens(rates.freeze())) {
            othersGoOn.run();
        }
    }

    void passPoint(Runnable onCrash) {
        if (++points == crashAtPoint || environment.happens(rates.crash())) {
            onCrash.run();
            throw new Crash();
        }
        if (environment.happens(rates.outage())) {
            throw new StoreException.Outage("a simulated outage", null);
        }
    }
}
