package io.klaimflow.simulation;

import io.klaimflow.runtime.protocol.lane.Environment;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;

/** A clock that moves only when told to, and chance that repeats. */
sealed class SeededEnvironment implements Environment permits TestClock {
    private final Random random;
    private long nowMillis;

    SeededEnvironment(long seed, Instant start) {
        // Neighbouring seeds would begin alike.
        this.random = new Random(new SplittableRandom(seed).nextLong());
        this.nowMillis = start.toEpochMilli();
    }

    @Override
    public long nowMillis() {
        return nowMillis;
    }

    @Override
    public UUID uuid() {
        return new UUID(random.nextLong(), random.nextLong());
    }

    @Override
    public long token() {
        return random.nextLong();
    }

    /** The time by the databases' clocks. */
    long storeMillis() {
        return nowMillis;
    }

    void advance(long millis) {
        nowMillis += millis;
    }

    boolean happens(double probability) {
        return probability > 0 && random.nextDouble() < probability;
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    void shuffle(List<?> list) {
        Collections.shuffle(list, random);
    }
}
