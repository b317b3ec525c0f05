package io.klaimflow.simulation;

import io.klaimflow.lang.code.FieldSelector;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.activity.MissingFields;
import java.time.Instant;

/**
 * The time of a test. The program's clock moves only by {@link #advance}. The store's clock and the elapsed time move with it, and
 * also by themselves, so that leases and pauses between polls can end while the program's time stands still.
 */
final class TestClock extends SeededEnvironment {
    /** Unwinds a turn that would never end. */
    static final class TooManySteps extends RuntimeException {
        private static final long serialVersionUID = 1L;

        TooManySteps() {
            super(null, null, false, false);
        }
    }

    /** How seldom the interpreter asks for the elapsed time, which is the only sign of a turn that goes on and on. */
    private static final int STEPS_PER_LOOK = 8;

    /** Longer than the pause between two looks at users' tables. */
    private static final long ROUND_MILLIS = 250;

    final MissingFields missingFields = new MissingFields();
    private long stepsLeft;
    private long storeAheadMillis;
    private long roundsMillis;

    TestClock(Instant start, long mostSteps) {
        super(1, start);
        this.stepsLeft = mostSteps;
    }

    @Override
    long storeMillis() {
        return nowMillis() + storeAheadMillis;
    }

    @Override
    public long elapsedMillis() {
        stepsLeft -= STEPS_PER_LOOK;
        if (stepsLeft < 0) {
            throw new TooManySteps();
        }
        return storeMillis() + roundsMillis;
    }

    @Override
    public void selected(FieldSelector selector, Value.Obj object, boolean found) {
        missingFields.note(selector, object, found);
    }

    void beginRound() {
        roundsMillis += ROUND_MILLIS;
    }

    void advanceStore(long millis) {
        storeAheadMillis += millis;
    }
}
