package io.klaimflow.runtime.machine;

import io.klaimflow.lang.code.Ambient;
import io.klaimflow.lang.value.Value;
import io.klaimflow.runtime.store.StoredInstance;
import java.util.List;

/** Bounds the memory and the time of one transaction. */
public final class Budget {
    /** The JSON that one query may bring in. */
    public static final long READ_BYTES = 2L << 20;

    private static final int STEPS_PER_LOOK_AT_CLOCK = 8;
    private static final long MAX_BYTES = 16L << 20;

    private static final long MAX_TURNING_MILLIS = 1000;

    /** Well below the time for which a server lets a transaction be silent. */
    private static final long MAX_MILLIS = 8000;

    /** The transaction holds too much or takes too long; roll it back, and try with less. */
    public static final class Overweight extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private Overweight() {
            super(null, null, false, false);
        }
    }

    private final Ambient ambient;
    private final int maxTurns;
    private final boolean divisible;
    private long bytes;
    private int turns;
    private long deadlineMillis;
    private long steps;
    private long firstStepMillis;
    private long spentMillis;

    /** A budget that throws {@link Overweight} only if {@code divisible}: if the caller can try with less. */
    public Budget(Ambient ambient, int maxTurns, boolean divisible) {
        this.maxTurns = maxTurns;
        this.ambient = ambient;
        this.divisible = divisible;
    }

    static long weigh(List<Value> values) {
        long weight = 0;
        for (int i = 0; i < values.size(); i++) {
            weight += values.get(i).weight() + 1;
        }
        return weight;
    }

    void hold(long moreBytes) {
        bytes += moreBytes;
        if (divisible && bytes > MAX_BYTES) {
            throw new Overweight();
        }
    }

    void hold(StoredInstance instance) {
        hold(instance.bindings().length()
                + (instance.carried() == null ? 0L : instance.carried().length()));
    }

    /** Counts a step of one instance. */
    void step() {
        if (steps == 0) {
            firstStepMillis = ambient.nowMillis();
        }
        if (++steps % STEPS_PER_LOOK_AT_CLOCK == 0) {
            spentMillis = ambient.nowMillis() - firstStepMillis;
            if (divisible && spentMillis > MAX_MILLIS) {
                throw new Overweight();
            }
        }
    }

    public int turnsTaken() {
        return turns;
    }

    /** Whether twice as many instances would fit easily. */
    public boolean light() {
        return bytes < MAX_BYTES / 4 && spentMillis < MAX_MILLIS / 4;
    }

    /**
     * Asks for one more fork, call or turn of a loop. Only these can make the work endless, and they give up their place in
     * the order anyway, so they are where an instance is sent to the ready queue to let others run.
     */
    boolean grantTurn() {
        if (turns == 0) {
            deadlineMillis = ambient.nowMillis() + MAX_TURNING_MILLIS;
        }
        return ++turns <= maxTurns && bytes < MAX_BYTES / 2 && ambient.nowMillis() < deadlineMillis;
    }
}
